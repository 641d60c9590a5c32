"""`docalc estimate` on a CSV file of ten variables, five of them with gaps: time and peak memory of a new process.

The peer only reads the file and counts its distinct rows, with pandas. `--large` adds ten million rows.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.measure import isolated, table

VARIABLES, BLOCK = 10, 100_000
NAMES = [f"X{i}" for i in range(VARIABLES)]
PARTIAL = range(1, VARIABLES, 2)
PROBLEM = f"""
graph: {" -> ".join(NAMES)}; {"; ".join(f"X{max(i - 2, 0)} -> R{i}" for i in PARTIAL)}
missing: {", ".join(f"X{i} by R{i}" for i in PARTIAL)}
query: P({", ".join(NAMES)})
"""


def write(path, rows):
    rng = np.random.default_rng(0)
    with open(path, "wb") as file:
        file.write(f"{','.join(NAMES)}\n".encode())
        for _ in range(rows // BLOCK):
            values = np.cumsum(rng.random((BLOCK, VARIABLES)) < 0.3, axis=1) % 2
            text = np.full((BLOCK, 2 * VARIABLES), ord(","), np.uint8)
            text[:, ::2], text[:, -1] = values + ord("0"), ord("\n")
            for i in PARTIAL:
                text[rng.random(BLOCK) < 0.1 + 0.3 * values[:, max(i - 2, 0)], 2 * i] = ord("m")
            file.write(text.tobytes())


def by_docalc(path, resamples):
    import docalc

    return sum(cell["value"] for cell in docalc.estimate(PROBLEM, path, resamples=resamples).to_json()["values"])


def by_pandas(path):
    import pandas

    return len(pandas.read_csv(path, dtype="category").value_counts())


def rows():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for size in (10**5, 10**6, *[10**7] * ("--large" in sys.argv)):
            write(path, size)
            seconds, peak, total = isolated(by_docalc, path, 0)
            assert abs(total - 1) < 1e-9
            yield f"{size:,}", seconds, peak, isolated(by_docalc, path, 1000)[0], *isolated(by_pandas, path)[:2]


if __name__ == "__main__":
    table(["rows", "s", "MB", "s with 1,000 resamples", "pandas s", "pandas MB"], rows())
