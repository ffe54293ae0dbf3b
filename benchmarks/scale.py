"""Time and memory at ten times the usual size."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import textnb
from benchmarks.harness import Cost, growth, in_new_process, measured, report
from benchmarks.texts import rotated
from textnb.base.memory import release_freed_memory
from textnb.commands.predicting import predict

METHOD = (
    "Each job runs in a new process, on an input and on one ten times as large: the 25,000 IMDb "
    "reviews and ten copies of them, each with its letters rotated differently so that its words "
    "are new; or their first 5 MB and 50 MB as one document. Memory is the most that the job adds "
    "to the process, which first hands back what it has freed. Growth in line with the input is "
    "10×; the target allows 15×."
)


def reviews(copies: int) -> pd.DataFrame:
    return rotated(textnb.load_corpus("imdb"), copies)


def document(copies: int) -> list[str]:
    return [" ".join(reviews(2)["text"])[: copies * 5_000_000]]


def write_reviews(copies: int, path: Path) -> None:
    reviews(copies).to_csv(path)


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
    if "textnb predict" in name:
        # Written elsewhere, or the job would reuse the memory that the reviews had taken.
        in_new_process(write_reviews, copies, folder / "reviews.csv")
        model.predict(["warm wrods"])
        model.save(folder / "model")
        return lambda: predict(folder / "model", folder / "reviews.csv", folder / "labelled.csv")
    data = reviews(copies)
    if name.endswith("CSV"):
        data.to_csv(folder / "reviews.csv")
        return lambda: textnb.read_texts(folder / "reviews.csv")
    texts = data["text"].tolist()
    return {
        "reviews: count words": lambda: textnb.NgramVectorizer().fit_transform(texts),
        "reviews: train BPE": lambda: textnb.BPETokenizer.train(texts),
        "reviews: encode with BPE": lambda: tokenizer.encode_batch(texts),
        "reviews: fit the default classifier": lambda: textnb.TextClassifier().fit(
            texts, data["label"]
        ),
    }[name]


def measure(name: str, copies: int) -> Cost:
    with TemporaryDirectory() as folder:
        job = prepare(name, copies, Path(folder))
        release_freed_memory()  # or a small job would fit in what the preparing had left
        return measured(job)[1]


JOBS = [
    "reviews: read a CSV",
    "reviews: count words",
    "reviews: train BPE",
    "reviews: encode with BPE",
    "reviews: fit the default classifier",
    "reviews: textnb predict, from CSV to CSV",
    "one document: encode with BPE",
    "one document: classify with ngram",
    "one document: classify with cnn",
]


def main() -> None:
    rows = []
    for name in JOBS:
        usual, large = (in_new_process(measure, name, copies) for copies in (1, 10))
        rows.append(growth(name, usual, large))
    report("scale", METHOD, rows, ["numba", "torch", "pandas"])


if __name__ == "__main__":
    main()
