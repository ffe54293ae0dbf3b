"""NgramVectorizer against CountVectorizer, on 25,000 reviews and on one short text."""

from functools import partial

from sklearn.feature_extraction.text import CountVectorizer

import textnb
from benchmarks.harness import report, row, timed

JOBS = [("words", (1, 1), 4), ("words and bigrams", (1, 2), 8)]  # name, n-grams, speed target
SHORT_TEXT, REPEATS = ["The plot is a mess, but I loved every minute."], 2_000


def microseconds_each(function):
    """The time of one call on a short text."""
    return timed(lambda: [function(SHORT_TEXT) for _ in range(REPEATS)])[1] / REPEATS * 1e6


def compare(name, ngram_range, target, texts):
    ours, theirs = textnb.NgramVectorizer(ngram_range), CountVectorizer(ngram_range=ngram_range)
    for method in ["fit_transform", "transform"]:
        seconds, their_seconds = (
            timed(partial(getattr(vectorizer, method), texts))[1] for vectorizer in (ours, theirs)
        )
        ratio = their_seconds / seconds
        peer = f"CountVectorizer: {their_seconds:.2f} s ({ratio:.1f}×)"
        yield row(f"{name}: {method}", f"{seconds:.2f} s", peer, f"{target}×", ratio >= target)
    each, their_each = microseconds_each(ours.transform), microseconds_each(theirs.transform)
    peer = f"CountVectorizer: {their_each:.0f} µs ({their_each / each:.1f}×)"
    yield row(f"{name}: transform one short text", f"{each:.0f} µs", peer, "", None)


def main():
    texts = textnb.load_corpus("imdb")["text"].tolist()
    method = (
        "The 25,000 IMDb training reviews, from raw strings to a CSR matrix. The first row "
        "includes loading the compiled kernels. CountVectorizer runs on one thread, with its own "
        "default tokenizer, which skips punctuation and one-letter words and so has less to count."
    )
    rows = [line for job in JOBS for line in compare(*job, texts)]
    report("counting", method, rows, ["scikit-learn", "numba", "numpy"])


if __name__ == "__main__":
    main()
