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

from benchmarks.figures import Cell, figure, shown

RESULTS = Path(__file__).parent / "results.json"
THREADS = os.cpu_count() or 1
# Settings that hold torch, MKL and oneDNN to the instructions of an older laptop.
AVX2 = {
    "ATEN_CPU_CAPABILITY": "avx2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
}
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

    def figure(self) -> dict[str, Any]:
        return figure("{seconds:duration}, {megabytes:,.0f} MB", **self._asdict())


def measured(job: Callable[[], Result]) -> tuple[Result, Cost]:
    """What `job` returns, and what it cost."""
    with watching_memory(psutil.Process()) as sizes:
        result, seconds = timed(job)
    return result, Cost(seconds, max(sizes) - sizes[0])


def in_new_process(function: Callable[..., Result], *arguments: Any) -> Result:
    """Call `function` where no earlier job has loaded code or left freed memory to reuse."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def row(job: str, ours: Cell, peer: Cell = "", target: str = "", met: bool | None = None) -> Row:
    """One line of the benchmarks page. `met` is None where there is no target."""
    met = None if met is None else bool(met)
    return {"job": job, "textnb": ours, "peer": peer, "target": target, "met": met}


def beside(peer: str, theirs: dict[str, Any], times: float | None = None) -> dict[str, Any]:
    """A peer's figure with its name, and with how many times faster we are."""
    if times is None:
        return theirs | {"wording": "{peer}: " + theirs["wording"], "peer": peer}
    named = beside(peer, theirs)
    return named | figure(named["wording"] + " ({times:ratio})", times=times)


def race(
    job: str, ours: Cost | float, peer: str, theirs: Cost | float, target: float | None = None
) -> Row:
    """A row that sets our cost, or our seconds, beside a peer's. `target` is the least speed-up."""
    ours, theirs = (
        cost.figure() if isinstance(cost, Cost) else figure("{seconds:duration}", seconds=cost)
        for cost in (ours, theirs)
    )
    times = theirs["seconds"] / ours["seconds"]
    verdict = (f"{target:,}×", times >= target) if target else ()
    return row(job, ours, beside(peer, theirs, times), *verdict)


def growth(job: str, usual: Cost, large: Cost) -> Row:
    """A row that sets a job's cost beside its cost on ten times the input."""
    time, memory = large.seconds / usual.seconds, large.megabytes / max(usual.megabytes, 1)
    grown = figure("{time:.1f}× the time and {memory:.1f}× the memory", time=time, memory=memory)
    return row(job, [usual.figure(), large.figure(), grown], "", "15×", max(time, memory) <= 15)


def in_words(line: Row) -> dict[str, str]:
    """A row as the page shows it."""
    marks = {True: "yes", False: "MISSED", None: ""}
    return {name: marks[cell] if name == "met" else shown(cell) for name, cell in line.items()}


def stored() -> dict[str, Any]:
    """Each benchmark's latest results, by name."""
    return json.loads(RESULTS.read_text(encoding="utf-8"))


def report(name: str, method: str, rows: list[Row], packages: list[str]) -> None:
    """Print the rows, and put them in the results file in place of `name`'s earlier ones."""
    for line in rows:
        print(*filter(None, in_words(line).values()), sep=" | ")
    results = stored()
    results[name] = {
        "method": method,
        "machine": f"{THREADS} cores, {platform.machine()}, Python {platform.python_version()}",
        "versions": {package: version(package) for package in ["textnb", *packages]},
        "rows": rows,
    }
    RESULTS.write_text(json.dumps(results, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
