"""One sample, small and large, against the peer's fit."""

from collections.abc import Iterator

import mlecourse as mle
from benchmarks.peers import COUNTS, FIXED, PARAMS, data, peer_fit
from benchmarks.timing import Case

SMALL = dict.fromkeys(COUNTS, 2) | dict.fromkeys(["weibull", "cauchy", "student_t"], 10)
LARGE = dict.fromkeys(PARAMS, 1) | dict.fromkeys([*SMALL, "logistic", "gumbel"], 2)


def case(name: str, n: int, target: float | None) -> Case:
    samples, (peer, fit) = data(name, n, 10 if n < 1000 else 1), peer_fit(name, n)
    return Case(
        f"fit, {name}, " + (f"10 samples of {n}" if n < 1000 else f"{n:,}"),
        lambda: [mle.fit(name, x, fixed=FIXED.get(name)) for x in samples],
        peer,
        lambda: [fit(x) for x in samples],
        target,
    )


def cases() -> Iterator[Case]:
    yield from (case(name, 50, SMALL.get(name)) for name in PARAMS)
    yield from (case(name, 1_000_000, LARGE[name]) for name in PARAMS)
