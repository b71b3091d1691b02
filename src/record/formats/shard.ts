/** One share of an experiment's attempts. `index` counts from 1. */
export interface Shard {
  index: number;
  of: number;
}

/** How many tasks and arms an experiment has, and how many attempts of each task in each arm. */
export interface Size {
  tasks: number;
  arms: number;
  k: number;
}

/** Whether every shard gets a task in all of its arms. With fewer rounds than shards, some would get nothing that way. */
export function keepsArmsTogether({ tasks, k }: Size, of: number): boolean {
  return tasks * k >= of;
}

/**
 * The shard that makes an attempt; `task` and `arm` count from 0. A task's rounds are dealt out in turn, so that no
 * machine has an arm or a task to itself. Shards that other versions of pdesk made are never merged with these.
 */
export function shardOf(size: Size, of: number, at: { task: number; arm: number; attempt: number }): number {
  const round = at.task * size.k + at.attempt - 1;
  return ((keepsArmsTogether(size, of) ? round : round * size.arms + at.arm) % of) + 1;
}

export function attemptsInShard(size: Size, { index, of }: Shard): number {
  const each = keepsArmsTogether(size, of) ? size.arms : 1;
  const dealt = (size.tasks * size.arms * size.k) / each;
  return each * (Math.floor(dealt / of) + (index <= dealt % of ? 1 : 0));
}

export function shardText(shard: Shard | undefined): string {
  return shard ? `--shard ${shard.index}/${shard.of}` : "no --shard";
}
