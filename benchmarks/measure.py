"""What the benchmarks share: a clock, a memory gauge and a table printer."""

import multiprocessing
import resource
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The least CPU time that ``work`` takes in ``repeats`` runs."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def _peak_megabytes() -> float:
    """The most memory that this process has held."""
    if sys.platform == "darwin":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    # On Linux, ru_maxrss starts from the peak of the parent process. This figure does not.
    status = Path("/proc/self/status").read_text(encoding="utf-8")
    kibibytes = status.partition("VmHWM:")[2].split()[0]
    return int(kibibytes) * 1024 / 1e6


def _measure(work: Callable[..., object], *arguments: Any) -> tuple[float, float]:
    elapsed = seconds(lambda: work(*arguments), repeats=1)
    return elapsed, _peak_megabytes()


def in_fresh_process(work: Callable[..., object], *arguments: Any) -> tuple[float, float]:
    """CPU seconds of ``work(*arguments)`` in a new interpreter, and its peak memory in MB."""
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_measure, work, *arguments).result()


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it is ready."""
    print("| " + " | ".join(header) + " |\n|" + "---|" * len(header))
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
