"""Random samples from a family."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

import numpy as np

from mlecourse.errors import InvalidDataError
from mlecourse.families import Family, get_family
from mlecourse.families.sample import Array
from mlecourse.families.validation import MAX_VALUES, check_count, check_fixed
from mlecourse.language import _

T = TypeVar("T")
LONG_JOB = 20_000_000
"""A simulation of more values than this shows a progress bar once it has run for a second."""


def simulate(
    family: str | Family,
    /,
    n: int,
    repeats: int | None = None,
    seed: int | np.random.Generator | None = None,
    fixed: dict[str, float] | None = None,
    **params: float,
) -> Array:
    """Draw one sample of `n` values or, with `repeats`, a table with a sample in each row.

    >>> simulate("weibull", n=50, repeats=1000, seed=1, shape=2, scale=3).shape
    (1000, 50)
    """
    family = get_family(family)
    values = check_fixed(family, (fixed or {}) | params, complete=True)
    shape = [check_count("n", n)]
    if repeats is not None:
        shape.insert(0, check_count("repeats", repeats))
    if (count := shape[0] * shape[-1] ** (len(shape) - 1)) > MAX_VALUES:
        message = _("{what} has {count:,} values, and the limit is {limit:,}.")
        raise InvalidDataError(message.format(what="n * repeats", count=count, limit=MAX_VALUES))
    return draw(family, values, np.random.default_rng(seed), tuple(shape))


@np.errstate(all="ignore")
def draw(
    family: Family, params: Mapping[str, float], rng: np.random.Generator, shape: Any
) -> Array:
    if (limit := family.recipe.limit) and params[limit.name] == np.inf:
        family, params = get_family(limit.family), limit.params(params)
    values = family.recipe.draw(rng, shape, **params)
    if not family.discrete:  # a draw that rounded onto an open end moves just inside it
        support = family.widest_support
        ends = np.nextafter([support.low, support.high], support.middle)
        np.clip(values, *ends, out=values)
    return values


def with_progress(blocks: Iterable[T], count: int, values: float) -> Iterable[T]:
    """The blocks of a job, behind a progress bar if the job is long."""
    if values <= LONG_JOB:
        return blocks
    from tqdm import tqdm

    bar: Iterable[T] = tqdm(blocks, _("fitting"), count, leave=False, delay=1)
    return bar
