"""Time, peak memory and tables, for every benchmark."""

import multiprocessing
import resource
import time
from concurrent.futures import ProcessPoolExecutor


def timed(function, *arguments):
    """(seconds, result), in this process."""
    start = time.perf_counter()
    result = function(*arguments)
    return time.perf_counter() - start, result


def _with_peak(function, arguments):
    seconds, result = timed(function, *arguments)
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024, result


def isolated(function, *arguments):
    """(seconds, peak MB, result), in a new process. The function must be importable and its result small."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_with_peak, function, arguments).result()


def table(header, rows):
    """Print a Markdown table, row by row as they are measured."""
    print("|", " | ".join(header), "|")
    print("|" + "---|" * len(header))
    for row in rows:
        cells = (f"{cell:.{3 if cell < 1000 else 6}g}" if isinstance(cell, float) else str(cell) for cell in row)
        print("|", " | ".join(cells), "|", flush=True)
    print()
