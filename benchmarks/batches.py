"""Many samples at once, against a loop over the peer's fit (timed on a share of the samples)."""

from collections.abc import Iterator

import mlecourse as mle
from benchmarks.peers import COUNTS, FIXED, PARAMS, data, peer_fit
from benchmarks.timing import Case

SLOW_PEERS = ("weibull", "cauchy", "student_t", *COUNTS)


def case(name: str, repeats: int, n: int, target: float) -> Case:
    samples, (peer, fit) = data(name, n, repeats), peer_fit(name, n)
    count = repeats // (200 if name in SLOW_PEERS else 20)
    return Case(
        f"fit_many, {name}, {repeats:,} samples of {n:,}",
        lambda: mle.fit_many(name, samples, fixed=FIXED.get(name)),
        f"{peer}, in a loop",
        lambda: [fit(x) for x in samples[:count]],
        target,
        scale=repeats / count,
    )


def cases() -> Iterator[Case]:
    yield from (case(name, 10_000, 50, target=50) for name in PARAMS)
    yield from (case(name, 400, 3000, target=2) for name in PARAMS)
