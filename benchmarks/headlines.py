"""The README's table of figures, from the results file."""

import re

from benchmarks.harness import in_words, stored
from tools.notebooks import ROOT

README = ROOT / "README.md"
TABLE = re.compile(r"^\| job \| textnb \| peer \|\n(\|.*\n)+", re.MULTILINE)
# What the README calls a row, then its benchmark, its job and the start of its peer's name.
HEADLINES = [
    ("classify IMDb reviews: accuracy", "linear", "IMDb: accuracy", ""),
    ("fit and predict", "linear", "IMDb: fit and predict", "fastText"),
    ("", "linear", "IMDb: fit and predict", "TF-IDF"),
    ("count their words and bigrams", "counting", "words and bigrams: fit_transform, first", ""),
    ("encode them with GPT-2's tokens", "tokenizers", "encode with GPT-2's BPE: IMDb", ""),
    ("index them for search", "bm25", "index", "bm25s:"),
    ("write with SmolLM2-135M in int8", "generation", "writing, int8", "llama.cpp"),
    ("translate with t5-small", "t5", "translate", "transformers"),
]


def headline_table() -> str:
    results, lines = stored(), ["| job | textnb | peer |", "|---|---|---|"]
    for label, name, job, peer in HEADLINES:
        rows = map(in_words, results[name]["rows"])
        row = next(r for r in rows if r["job"].startswith(job) and r["peer"].startswith(peer))
        lines.append(f"| {label} | {row['textnb'] if label else ''} | {row['peer']} |")
    return "\n".join(lines) + "\n"


def write_readme() -> None:
    text = README.read_text(encoding="utf-8")
    README.write_text(TABLE.sub(lambda _: headline_table(), text), encoding="utf-8")
