"""What the benchmarks share: the clock, the official IMDb test half and the results file."""

import json
import os
import platform
import time
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

import textnb
from textnb.corpora.downloads import data_folder
from textnb.corpora.reviews import with_line_breaks

RESULTS = Path(__file__).parent / "results"
THREADS = os.cpu_count() or 1
Result = TypeVar("Result")


def timed(job: Callable[[], Result]) -> tuple[Result, float]:
    """What `job` returns, and the seconds that it took."""
    start = time.perf_counter()
    result = job()
    return result, time.perf_counter() - start


def imdb_test() -> pd.DataFrame:
    """The official test half, for final figures only. The benchmarks page says how to get it."""
    folder, packed = data_folder() / "imdb" / "test", data_folder() / "imdb" / "test.jsonl.gz"
    reviews = pd.read_json(packed, lines=True) if packed.exists() else textnb.read_texts(folder)
    return reviews.assign(text=with_line_breaks(reviews["text"]))


def row(job: str, ours: str, peer: str, target: str, met: bool | None) -> dict[str, Any]:
    """One line of the benchmarks page, as it is to be read there.

    For example: row("count words", "0.6 s", "CountVectorizer: 2.5 s (4.2×)", "2×", True).
    `met` is computed from the measurements, or None where there is no target.
    """
    met = None if met is None else bool(met)
    return {"job": job, "textnb": ours, "peer": peer, "target": target, "met": met}


def report(name: str, method: str, rows: list[dict[str, Any]], packages: list[str]) -> None:
    """Print the rows and write them to results/NAME.json. `method` is a sentence or two."""
    print(pd.DataFrame(rows).to_string(index=False))
    results = {
        "method": method,
        "machine": f"{THREADS} cores, {platform.machine()}, Python {platform.python_version()}",
        "versions": {package: version(package) for package in packages},
        "rows": rows,
    }
    RESULTS.mkdir(exist_ok=True)
    text = json.dumps(results, indent=1, ensure_ascii=False)
    (RESULTS / f"{name}.json").write_text(text + "\n", encoding="utf-8")
