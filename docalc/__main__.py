"""The start of the `docalc` process."""

import atexit
import gc
import os


def run() -> None:
    # Modules and proofs are many small objects that live on. Scanning them for cycles, as they are made and again
    # at exit, would take a sixth of a short run.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # The tables are small, and starting a pool of BLAS threads costs more than it gains.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from docalc.cli import main

    main(prog_name="docalc")


if __name__ == "__main__":
    run()
