"""Time our call and a peer's in turn, so that both see the same machine."""

import time
import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Case:
    """`scale` is how many times the peer's call must be repeated to do all of our work.

    Where each side makes several `calls`, the time of one is given. A case that is run only `once`
    is too long to be worth repeating.
    """

    work: str
    ours: Callable[[], object]
    peer_name: str = ""
    peer: Callable[[], object] | None = None
    target: float | None = None
    scale: float = 1.0
    calls: int = 1
    once: bool = False


def table(rows: Mapping[str, tuple[Any, ...]], size: str = "") -> Iterator[Case]:
    """Cases from rows of `work: (ours, the peer's name, the peer)`. A row may have no peer."""
    for work, row in rows.items():
        yield Case(f"{work}, {size}" if size else work, *row, target=2 if row[1:] else None)


def seconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    with warnings.catch_warnings(action="ignore"):
        call()
    return time.perf_counter() - start


def measure(case: Case, budget: float = 1.0) -> tuple[float, float | None]:
    """Each side's best time, over at least three alternating rounds unless a round is very slow."""
    calls = [case.ours] if case.peer is None else [case.ours, case.peer]
    rounds: list[list[float]] = []
    while len(rounds) < (1 if case.once else 200):
        rounds.append([seconds(call) for call in calls])
        if sum(map(sum, rounds[1:] or rounds)) > (budget if len(rounds) > 3 else 10 * budget):
            break
    best = [min(times) / case.calls for times in zip(*rounds, strict=True)]
    return best[0], None if case.peer is None else best[1] * case.scale


def fastest(routes: dict[str, Callable[[], object]]) -> tuple[str, Callable[[], object]]:
    """The quickest of a peer's ways to do a job, and its name."""
    return min(routes.items(), key=lambda route: min(seconds(route[1]) for _ in range(3)))
