"""Time and memory at ten times the usual size: python -m benchmarks.scale"""

import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import psutil

import textnb
from benchmarks.harness import report, row, timed

METHOD = (
    "Each job runs in a new process, on an input and on one ten times as large: the 25,000 IMDb "
    "reviews and ten copies of them, each with its letters rotated differently so that its words "
    "are new; or their first 5 MB and 50 MB as one document. Memory is the most that the job adds "
    "to the process. Growth in line with the input is 10×; the target allows 15×."
)
LETTERS = "abcdefghijklmnopqrstuvwxyz"


def reviews(copies: int) -> pd.DataFrame:
    corpus = textnb.load_corpus("imdb")
    turns = [str.maketrans(LETTERS, LETTERS[n:] + LETTERS[:n]) for n in range(copies)]
    return pd.concat(
        corpus.assign(text=[t.translate(turn) for t in corpus["text"]]) for turn in turns
    )


def document(copies: int) -> list[str]:
    return [" ".join(reviews(2)["text"])[: copies * 5_000_000]]


def prepare(name: str, copies: int, folder: Path) -> Callable[[], object]:
    """The job, with its input made and its kernels loaded."""
    few = textnb.load_corpus("imdb").head(100)
    model = textnb.TextClassifier().fit(few["text"], few["label"])
    tokenizer = textnb.BPETokenizer.train(few["text"], vocab_size=2000)
    tokenizer.encode("warm")
    if name.startswith("one document"):
        text = document(copies)
        if name.endswith("cnn"):
            model = textnb.TextClassifier("cnn", epochs=1).fit(few["text"], few["label"])
        return lambda: (tokenizer.encode_flat if name.endswith("BPE") else model.predict)(text)
    data = reviews(copies)
    if name.endswith("CSV"):
        data.to_csv(folder / "reviews.csv")
        return lambda: textnb.read_texts(folder / "reviews.csv")
    texts = data["text"].tolist()
    return lambda: textnb.TextClassifier().fit(texts, data["label"])


def measure(job: Callable[[], object]) -> tuple[float, float]:
    """The job's seconds, and the most megabytes that it adds."""
    process, finished = psutil.Process(), threading.Event()
    sizes = [process.memory_info().rss]

    def watch() -> None:
        while not finished.wait(0.005):
            sizes.append(process.memory_info().rss)

    threading.Thread(target=watch).start()
    _, seconds = timed(job)
    finished.set()
    return seconds, (max(sizes) - sizes[0]) / 1e6


JOBS = [
    "reviews: read a CSV",
    "reviews: fit the default classifier",
    "one document: encode with BPE",
    "one document: classify with ngram",
    "one document: classify with cnn",
]


def main() -> None:
    rows = []
    for name in JOBS:
        command = [sys.executable, "-m", "benchmarks.scale", name]
        (seconds, memory), (more_seconds, more_memory) = (
            map(float, subprocess.check_output([*command, copies]).split())
            for copies in ("1", "10")
        )
        growth = more_seconds / seconds, more_memory / max(memory, 1)
        result = (
            f"{seconds:.2g} s, then {more_seconds:.1f} s ({growth[0]:.0f}×); "
            f"{memory:,.0f} MB, then {more_memory:,.0f} MB ({growth[1]:.0f}×)"
        )
        rows.append(row(name, result, "", "15×", max(growth) <= 15))
    report("scale", METHOD, rows, ["numba", "torch", "pandas"])


if __name__ == "__main__":
    if len(sys.argv) == 1:
        main()
    else:
        with TemporaryDirectory() as scratch:
            print(*measure(prepare(sys.argv[1], int(sys.argv[2]), Path(scratch))))
