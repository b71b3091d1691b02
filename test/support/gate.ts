export const gate = async (repo, ...flags) => {
  const ran = await repo.pdesk("gate", "post", "--base", "main", "--json", ...flags);
  if (ran.stdout === "") throw new Error(ran.stderr);
  return { code: ran.code, stderr: ran.stderr, ...ran.json() };
};

export const counts = ({ tasks }) =>
  tasks.map(({ task, why, verdict, before, after }) => [
    task,
    why,
    verdict,
    before.passed,
    before.reused,
    after.passed,
    after.failed,
  ]);
