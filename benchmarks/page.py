"""The results file as the site's benchmarks page shows it."""

import pandas as pd

from benchmarks.harness import Row, in_words, stored
from textnb.display import View, paragraph, stack, table

TITLES = {
    "counting": "Counting words",
    "linear": "The default classifier",
    "robustness": "Typos, few labels and several labels",
    "tokenizers": "Byte-pair encoding",
    "startup": "Starting up",
    "word2vec": "Word vectors",
    "bm25": "Search by words",
    "embedder": "Vectors of texts",
    "duplicates": "Large indexes and their duplicates",
    "kneser_ney": "The n-gram language model",
    "gpt_training": "Training a GPT",
    "gpt2": "Generating with GPT-2",
    "generation": "Generating with a chat model",
    "tuning": "Fine-tuning with LoRA",
    "neural": "Neural classifiers",
    "calibration": "Probabilities",
    "pretrained": "Pretrained encoders",
    "translation": "Translation",
    "t5": "Translating with t5-small",
    "summaries": "Summaries",
    "interfaces": "Every function",
    "scale": "Ten times the size",
    "lessons": "The lessons",
}


def _table(rows: list[Row]) -> View:
    cells = pd.DataFrame(map(in_words, rows))
    return table(cells.loc[:, (cells != "").any()])


def misses() -> View:
    """Every row that fell short of its target."""
    rows = [row for results in stored().values() for row in results["rows"]]
    judged = [row for row in rows if row.get("met") is not None]
    missed = [row for row in judged if not row["met"]]
    count = paragraph(f"{len(judged) - len(missed)} of {len(judged)} targets are met.")
    return stack(count, _table(missed)) if missed else count


def section(name: str) -> View:
    """One benchmark: its method, its rows, and what it ran on."""
    results = stored()[name]
    versions = ", ".join(f"{package} {version}" for package, version in results["versions"].items())
    setting = paragraph(f"make bench ONLY={name} · {results['machine']}; {versions}", muted=True)
    return stack(paragraph(results["method"]), _table(results["rows"]), setting)
