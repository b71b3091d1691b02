"""Reads cases as JSON on stdin, and prints what SciPy makes of each."""

import json
import sys

import numpy as np
from scipy import optimize, special, stats


def exact(pairs):
    chances, mean = np.ones(1), 0.0
    for pair in pairs:
        base, candidate = pair["base"], pair["candidate"]
        law = stats.hypergeom(
            base["scored"] + candidate["scored"], base["passes"] + candidate["passes"], candidate["scored"]
        )
        chances = np.convolve(chances, law.pmf(np.arange(candidate["scored"] + 1)))
        mean += law.mean()
    seen = sum(pair["candidate"]["passes"] for pair in pairs)
    return chances[np.abs(np.arange(len(chances)) - mean) >= abs(seen - mean) - 1e-7].sum()


def fisher(pair):
    return stats.fisher_exact([[arm["passes"], arm["scored"] - arm["passes"]] for arm in pair.values()]).pvalue


def pass_hat_k(tasks):
    ways = lambda amount, k: special.comb(amount, k, exact=True)
    return [
        np.mean([ways(task["passes"], k) / ways(task["scored"], k) for task in tasks if task["scored"] >= k])
        for k in range(1, max(task["scored"] for task in tasks) + 1)
    ]


def rate(task):
    return list(stats.binomtest(task["passes"], task["scored"]).proportion_ci(method="exact"))


def spread(values):
    interval = stats.ttest_1samp(values, 0).confidence_interval()
    return [np.mean(values), np.std(values, ddof=1), *np.quantile(values, [0.25, 0.5, 0.75]), *interval]


def permutation(tasks):
    """Every deal of every task, with no sampling."""
    totals, seen = np.zeros(1), 0.0
    for task in tasks:
        centre = np.mean(task["base"] + task["candidate"])
        result = stats.permutation_test(
            (task["base"], task["candidate"]),
            lambda base, candidate, axis: np.sum(candidate - centre, axis=axis),
            n_resamples=np.inf,
            vectorized=True,
        )
        totals = np.add.outer(totals, result.null_distribution).ravel()
        seen += result.statistic
    return np.mean(np.abs(totals) >= abs(seen) - 1e-9)


def difference(pairs):
    """Miettinen and Nurminen's interval, with each task's likeliest rates found by search and not by their cubic."""
    arms = [[(pair[arm]["passes"], pair[arm]["scored"]) for arm in ("base", "candidate")] for pair in pairs]
    seen = np.mean([x2 / n2 - x1 / n1 for (x1, n1), (x2, n2) in arms])
    correction = 0.5 * np.mean([1 / min(n1, n2) for (_, n1), (_, n2) in arms]) / len(arms)

    def variance(x1, n1, x2, n2, gap):
        slope = lambda p: (x1 - n1 * p) / (p * (1 - p)) + (x2 - n2 * (p + gap)) / ((p + gap) * (1 - p - gap))
        low, high = max(0, -gap) + 1e-14, min(1, 1 - gap) - 1e-14
        p = low if slope(low) <= 0 else high if slope(high) >= 0 else optimize.brentq(slope, low, high, xtol=1e-15)
        return (p * (1 - p) / n1 + (p + gap) * (1 - p - gap) / n2) * (n1 + n2) / (n1 + n2 - 1)

    def excess(gap):
        error = np.sqrt(sum(variance(*base, *candidate, gap) for base, candidate in arms)) / len(arms)
        return abs(gap - seen) - correction - stats.norm.ppf(0.975) * error

    inside = 1 - 1e-9
    start = np.clip(seen, -inside, inside)
    return [side if excess(side * inside) <= 0 else optimize.brentq(excess, start, side * inside) for side in (-1, 1)]


figure = {each.__name__: each for each in (exact, fisher, pass_hat_k, rate, spread, permutation, difference)}[sys.argv[1]]
json.dump([figure(case) for case in json.load(sys.stdin)], sys.stdout, default=float)
