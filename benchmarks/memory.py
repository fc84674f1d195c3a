"""Peak memory of a fit with standard errors at 10,000,000 values: python -m benchmarks.memory"""

import tracemalloc
from typing import Any

import numpy as np

import mlecourse as mle
from benchmarks.peers import FIXED, PARAMS, data

SIZE = 10_000_000


def report(work: str, name: str, **arrays: Any) -> None:
    x = data(name, SIZE)
    tracemalloc.start()
    _errors = mle.fit(name, x, fixed=FIXED.get(name), **arrays).se
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print(f"| {work} | {peak / sum(each.nbytes for each in (x, *arrays.values())):.1f} |")


def main() -> None:
    print("| fit | peak memory, in multiples of the input |\n|---|--:|")
    for name in PARAMS:
        report(name, name)
    rng = np.random.default_rng(0)
    for name in ("weibull", "lognormal", "gamma"):
        report(f"{name}, weighted", name, weights=rng.integers(1, 4, SIZE).astype(float))
        report(f"{name}, censored", name, censored=rng.random(SIZE) < 0.3)


if __name__ == "__main__":
    main()
