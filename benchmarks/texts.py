"""The texts that the benchmarks run on, beyond the course's own corpora."""

from pathlib import Path
from string import ascii_lowercase
from zlib import crc32

import numpy as np
import pandas as pd
import regex

import textnb
from textnb.corpora.downloads import data_folder
from textnb.corpora.reviews import with_line_breaks

SHORT_TEXT = "The plot is a mess, but I loved every minute."
FORTUNES = Path("/usr/share/games/fortunes/chinese")


def imdb_test() -> pd.DataFrame:
    """The official test half, for final figures only. The benchmarks page says how to get it."""
    folder, packed = data_folder() / "imdb" / "test", data_folder() / "imdb" / "test.jsonl.gz"
    reviews = pd.read_json(packed, lines=True) if packed.exists() else textnb.read_texts(folder)
    return reviews.assign(text=with_line_breaks(reviews["text"]))


def lists(table: pd.DataFrame) -> tuple[list[str], list[str]]:
    """The texts and the labels, for a process that should not hold the table too."""
    return table["text"].tolist(), table["label"].tolist()


def rotated(table: pd.DataFrame, copies: int) -> pd.DataFrame:
    """Copies of the texts, each with its letters rotated differently, so that its words are new."""
    letters = ascii_lowercase
    turns = [str.maketrans(letters, letters[n:] + letters[:n]) for n in range(copies)]
    return pd.concat(
        table.assign(text=[t.translate(turn) for t in table["text"]]) for turn in turns
    )


def captions(column: str, sentences: int = 1) -> pd.DataFrame:
    """25,000 texts of Multi30k's captions, labelled by whether the first mentions a man."""
    pairs = textnb.load_corpus("multi30k", "train")
    rows = np.random.default_rng(0).integers(len(pairs), size=(25_000, sentences))
    rows[:, 0] = range(len(rows))
    texts = [" ".join(drawn) for drawn in pairs[column].to_numpy(object)[rows]]
    men = pairs["target"].str.contains(r"\bman\b").head(len(rows))
    return pd.DataFrame({"text": texts, "label": np.where(men, "man", "other")})


def in_han(table: pd.DataFrame) -> pd.DataFrame:
    """The texts with each word replaced by one or two Chinese characters, and no spaces."""

    def respell(match: regex.Match) -> str:
        code = crc32(match[1].lower().encode("utf-8"))
        return chr(0x4E00 + code % 4000) + chr(0x4E00 + code // 4000 % 4000) * (len(match[1]) > 3)

    stops = str.maketrans(".,!?", "。，！？")
    texts = [regex.sub(r" ?(\w+)", respell, text).translate(stops) for text in table["text"]]
    return table.assign(text=texts)


def chinese() -> list[str]:
    """The passages of Debian's package fortunes-zh that are mostly in Chinese characters."""
    if not FORTUNES.exists():
        raise FileNotFoundError(f"{FORTUNES} is missing. Install Debian's package fortunes-zh.")
    passages = regex.sub(r"\x1b\[[\d;]*m", "", FORTUNES.read_text(encoding="utf-8")).split("\n%\n")
    return [text for text in passages if len(regex.findall(r"\p{Han}", text)) > len(text) / 2]
