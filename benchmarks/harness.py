"""What the benchmarks share: the clock, the memory gauge, new processes and the results file."""

import json
import os
import platform
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from importlib.metadata import version
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import psutil

RESULTS = Path(__file__).parent / "results.json"
THREADS = os.cpu_count() or 1
Result = TypeVar("Result")
Row = dict[str, Any]


def timed(job: Callable[[], Result]) -> tuple[Result, float]:
    """What `job` returns, and the seconds that it took."""
    start = time.perf_counter()
    result = job()
    return result, time.perf_counter() - start


def seconds_each(job: Callable[[], object], at_least: float = 0.3) -> float:
    """The mean time of a call, repeated until the calls have taken `at_least` seconds."""
    calls, start = 0, time.perf_counter()
    while (passed := time.perf_counter() - start) < at_least or not calls:
        job()
        calls += 1
    return passed / calls


def duration(seconds: float) -> str:
    unit, size = ("s", 1) if seconds >= 0.1 else ("ms", 1e-3) if seconds >= 1e-3 else ("µs", 1e-6)
    value = seconds / size
    return f"{value:,.{0 if value >= 10 else 1 if value >= 1 else 2}f} {unit}"


@contextmanager
def watching_memory(process: psutil.Process) -> Iterator[list[float]]:
    """A list that grows by the process's size in megabytes, a hundred times a second."""
    sizes, finished = [process.memory_info().rss / 1e6], threading.Event()

    def watch() -> None:
        while not finished.wait(0.01):
            sizes.append(process.memory_info().rss / 1e6)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield sizes
    finally:
        finished.set()
        watcher.join()
        sizes.append(process.memory_info().rss / 1e6)


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # the most that the job added to its process

    def __str__(self) -> str:
        return f"{duration(self.seconds)}, {self.megabytes:,.0f} MB"


def measured(job: Callable[[], Result]) -> tuple[Result, Cost]:
    """What `job` returns, and what it cost."""
    with watching_memory(psutil.Process()) as sizes:
        result, seconds = timed(job)
    return result, Cost(seconds, max(sizes) - sizes[0])


def in_new_process(function: Callable[..., Result], *arguments: Any) -> Result:
    """Call `function` where no earlier job has loaded code or left freed memory to reuse."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def row(job: str, ours: object, peer: str = "", target: str = "", met: bool | None = None) -> Row:
    """One line of the benchmarks page. `met` is None where there is no target."""
    met = None if met is None else bool(met)
    return {"job": job, "textnb": str(ours), "peer": peer, "target": target, "met": met}


def race(
    job: str, ours: Cost | float, peer: str, theirs: Cost | float, target: float | None = None
) -> Row:
    """A row that sets our cost, or our seconds, beside a peer's. `target` is the least speed-up."""
    (seconds, shown), (their_seconds, theirs_shown) = (
        (cost.seconds, str(cost)) if isinstance(cost, Cost) else (cost, duration(cost))
        for cost in (ours, theirs)
    )
    ratio = their_seconds / seconds
    beside = (
        f"{peer}: {theirs_shown} ({ratio:,.{0 if ratio >= 20 else 1 if ratio >= 0.5 else 2}f}×)"
    )
    return row(job, shown, beside, *((f"{target:,}×", ratio >= target) if target else ()))


def stored() -> dict[str, Any]:
    """Each benchmark's latest results, by name."""
    return json.loads(RESULTS.read_text(encoding="utf-8"))


def report(name: str, method: str, rows: list[Row], packages: list[str]) -> None:
    """Print the rows, and put them in the results file in place of `name`'s earlier ones."""
    for line in rows:
        print(*(value for value in line.values() if value not in ("", None)), sep=" | ")
    results = stored()
    results[name] = {
        "method": method,
        "machine": f"{THREADS} cores, {platform.machine()}, Python {platform.python_version()}",
        "versions": {package: version(package) for package in packages},
        "rows": rows,
    }
    RESULTS.write_text(json.dumps(results, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
