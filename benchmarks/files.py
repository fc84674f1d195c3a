"""Reading a user's file, against pandas, which is told nothing and checks nothing."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import mlecourse as mle
from benchmarks.timing import Case


def _tables(rows: int) -> dict[str, pd.DataFrame]:
    random = np.random.default_rng(1)
    floats = pd.DataFrame(random.normal(50, 9, (rows, 10)), columns=list("abcdefghij"))
    mixed = floats.round(2).assign(a=np.arange(rows), b=random.choice(["drug", "placebo"], rows))
    return {
        "17 digits": floats,
        "ids, text and short numbers": mixed,
        "one column with gaps": mixed.assign(c=mixed["c"].mask(random.random(rows) < 0.1)),
    }


def cases() -> Iterator[Case]:
    with tempfile.TemporaryDirectory() as folder:
        csv, xlsx = Path(folder, "table.csv"), Path(folder, "table.xlsx")
        ours, peer = partial(mle.read_table, csv), partial(pd.read_csv, csv)
        exact = partial(peer, float_precision="round_trip")  # the default can miss the last digit
        for rows in (30, 1000, 100_000):
            for kind, table in _tables(rows).items():
                table.to_csv(csv, index=False)
                work = f"read_table, {table.size:,} cells, {kind}"
                yield Case(work, ours, "pandas", peer, 2)
                if kind == "17 digits":
                    yield Case(work, ours, "pandas, every digit", exact)
        column = partial(mle.read_column, csv, "d")
        yield Case("read_column, 1,000,000 cells", column, "pandas", lambda: peer()["d"], 2)
        _tables(1000)["17 digits"].to_excel(xlsx, index=False)
        work, ours = "read_table, 10,000 cells of xlsx", partial(mle.read_table, xlsx)
        yield Case(work, ours, "pandas", partial(pd.read_excel, xlsx), 2)
