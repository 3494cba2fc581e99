"""Time the reading of a Matrix Market file by Edgewise and by SciPy.

Usage: python mmread.py EDGEWISE FILE [RUNS]

EDGEWISE is the built command. FILE is made if it is missing, with 10 million real
entries in random order. Edgewise is timed as the whole process `edgewise info`, and
SciPy only from mmread to tocsr. Both read float64, and the runs alternate. Linux only.
"""

import json
import math
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

SIDE, ENTRIES = 1_000_000, 10_000_000


def make(path: str) -> None:
    """Write the file, with all the digits that SciPy gives a float64."""
    import numpy as np
    from scipy import io, sparse

    random = np.random.default_rng(0)
    places = tuple(random.integers(SIDE, size=(2, ENTRIES)))
    values = random.standard_normal(ENTRIES)
    io.mmwrite(path, sparse.coo_array((values, places), shape=(SIDE, SIDE)))


def read(path: str) -> None:
    """Read the file with SciPy, and print the figures as JSON."""
    from scipy import io

    wall, cpu = time.perf_counter(), time.process_time()
    m = io.mmread(path, spmatrix=False).tocsr()
    times = {"wall": time.perf_counter() - wall, "cpu": time.process_time() - cpu}
    print(json.dumps({"rows": m.shape[0], "entries": m.nnz, "sum": m.sum(), **times}))


def run(*command: str) -> dict[str, float]:
    """Return the JSON that a command prints, over the figures of its process."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, _, usage = os.wait4(process.pid, 0)
    return {
        "wall": time.perf_counter() - start,
        "cpu": usage.ru_utime + usage.ru_stime,
        "peak": usage.ru_maxrss * 1024,
        **json.loads(output),
    }


def compare(edgewise: str, path: str, runs: str = "7") -> None:
    """Print the medians and the least of each reader's figures."""
    # A child's peak memory starts at its parent's, so this process stays small.
    if not Path(path).exists():
        subprocess.run([sys.executable, __file__, "--make", path], check=True)
    results: dict[str, list[dict[str, float]]] = {"Edgewise": [], "SciPy": []}
    for _ in range(int(runs)):
        ours = run(edgewise, "info", "-json", path)
        peer = run(sys.executable, __file__, "--read", path)
        if ours["entries"] != peer["entries"] or not math.isclose(
            ours["sum"], peer["sum"]
        ):
            sys.exit(f"the readers disagree: {ours} and {peer}")
        results["Edgewise"].append(ours)
        results["SciPy"].append(peer)
    for name, figures in results.items():
        matrix = 12 * figures[0]["entries"] + 4 * figures[0]["rows"]
        peak = max(f["peak"] for f in figures)
        print(f"{name:9}", end="")
        for key in ("wall", "cpu"):
            times = [f[key] for f in figures]
            median = statistics.median(times)
            print(f"{key} {median:.2f} s (least {min(times):.2f})  ", end="")
        print(f"peak {peak / 2**20:.0f} MiB, {peak / matrix:.2f} times the matrix")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--make", path]:
            make(path)
        case ["--read", path]:
            read(path)
        case [_, _] | [_, _, _]:
            compare(*sys.argv[1:])
        case _:
            sys.exit(__doc__)
