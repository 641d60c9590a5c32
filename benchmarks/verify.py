"""`docalc verify`: each derivation in a new process, a hundred in one call, and large proofs and equations."""

import subprocess
import sys
import tempfile
from itertools import cycle
from pathlib import Path
from statistics import median

import docalc
from benchmarks.diagrams import nested_napkins, sparse
from benchmarks.measure import isolated, table, timed
from tests.cases import load

LARGE = {f"{depth} nested napkins": nested_napkins(depth) for depth in (5, 12)}
LARGE |= {f"sparse, {nodes} nodes": sparse(nodes) for nodes in (30, 100)}


def command(*words):
    """Seconds, with Python's start and the whole report."""
    line = [sys.executable, "-m", "docalc", "verify", *map(str, words)]
    seconds, done = timed(lambda: subprocess.run(line, capture_output=True, check=False))
    assert done.returncode in (0, 1)
    return seconds


def by_hand(folder):
    cases, files = load("derivations"), []
    for number, case in zip(range(100), cycle(cases)):
        files.append(Path(folder, f"{number}.docalc"))
        files[-1].write_text(case["text"], encoding="utf-8")
    cold = [command(file) for file in files[: len(cases)]]
    yield [f"each of {len(cases)} in a new process", median(cold), max(cold)]
    warm = [timed(docalc.verify, case["text"])[0] for case in cases * 2][len(cases) :]
    yield [f"each of {len(cases)} by docalc.verify", median(warm), max(warm)]
    yield ["100 files in one call, with reports", "", command(*files)]
    yield ["100 files in one call, --summary", "", command("--summary", *files)]


def large(text):
    """docalc's own derivation is verified, and then its result is proved in one leap."""
    proved = docalc.prove(text, timeout=None).to_json()
    where = {"where": "\n".join(proved["where"])} if proved["where"] else {}
    graph, query = text.split("query:")
    seconds, result = timed(lambda: docalc.verify(text, proved["derivation"], **where))
    leap, answer = timed(lambda: docalc.verify(graph, f"{query.strip()} = {proved['formula']}", **where))
    return len(result.steps), result.verdict, seconds, answer.verdict, leap


def main():
    with tempfile.TemporaryDirectory() as folder:
        table(["Hand derivations", "Median, s", "Longest, s"], by_hand(folder))
    runs = ((name, isolated(large, text)) for name, text in LARGE.items())
    header = ["Problem", "Steps", "Verdict", "Seconds", "In one leap", "Seconds", "Peak MB"]
    table(header, ([name, *row, peak] for name, (_, peak, row) in runs))


if __name__ == "__main__":
    main()
