"""TextIndex at 25,000 and 250,000 texts, and the share of duplicates that it finds."""

from functools import partial
from itertools import pairwise
from unittest.mock import patch

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

import textnb
from benchmarks.figures import figure
from benchmarks.harness import growth, in_new_process, measured, report, row
from benchmarks.texts import rotated

MODEL, SIZE = "sentence-transformers/all-MiniLM-L6-v2", 25_000
METHOD = (
    "Each job runs in a new process, on 25,000 texts and on 250,000; growth in line with them is "
    "10×. 'Reviews' are IMDb's, and ten copies with their letters rotated, of which the last 1,000 "
    "are replaced by earlier ones with a tenth of their words changed. 'Copies' are half one text "
    "repeated, and half one form letter with a different number in each. The vectors at these "
    "sizes are stand-ins, not an encoder's: 384 random numbers round 100 topics, with the last "
    "1,000 just inside the threshold of an earlier one. So those rows leave out the time to "
    "encode. Recall is the share of pairs at the default threshold that are found: of the planted "
    "ones there, and of all, by brute force, among Banking77's training questions, with MiniLM's "
    "vectors."
)
PLANTED = 1000


def features(text):
    words = textnb.words(text)
    return {*words, *map(" ".join, pairwise(words))}


def reviews(count, rng):
    texts = rotated(textnb.load_corpus("imdb"), -(-count // SIZE))["text"].tolist()[:count]
    truth = set()
    for earlier, later in enumerate(range(count - PLANTED, count)):
        texts[later] = " ".join("x" if rng.random() < 0.1 else w for w in texts[earlier].split())
        a, b = features(texts[earlier]), features(texts[later])
        truth |= {(later, earlier)} if len(a & b) >= 0.7 * len(a | b) else set()
    return texts, truth


def copies(count, rng):
    form = "Thank you for your order, which has now left our warehouse and has the number {}."
    return [form.format(n) if n % 2 else "No comment." for n in rng.permutation(count)], set()


def stand_ins(count, rng):
    vectors = rng.standard_normal((count, 384), np.float32)
    vectors += rng.standard_normal((100, 384), np.float32)[rng.integers(100, size=count)]
    vectors[-PLANTED:] = vectors[:PLANTED] + 0.43 * rng.standard_normal((PLANTED, 384))
    close = (normalize(vectors, copy=False)[-PLANTED:] * vectors[:PLANTED]).sum(axis=1) >= 0.95
    return vectors, {(count - PLANTED + n, n) for n in np.flatnonzero(close).tolist()}


def recall(table, truth):
    found = truth & set(zip(table["row"], table["original"]))
    return figure("{recall:.1%} of {pairs:,}", recall=len(found) / len(truth), pairs=len(truth))


def costs(index, texts, truth):
    index.fit(texts[:300]).duplicates()
    fitting = measured(partial(index.fit, texts))[1]
    table, finding = measured(index.duplicates)
    return fitting, finding, truth and recall(table, truth)


def measure(make, count):
    data, truth = make(count, np.random.default_rng(0))
    if make is not stand_ins:
        return costs(textnb.TextIndex(), data, truth)
    with patch("textnb.search.vectors.embed_ids", lambda _, rows: data[: len(rows)].copy()):
        return costs(textnb.TextIndex(MODEL), [f"text {n}" for n in range(count)], truth)


def brute_force(similarities, count, threshold):
    """Every pair at the threshold, from a function that scores a slice of rows against all."""
    truth = set()
    for first in range(0, count, 1000):
        rows, others = np.nonzero(similarities(slice(first, first + 1000)) >= threshold)
        truth |= {(a, b) for a, b in zip((rows + first).tolist(), others.tolist()) if a > b}
    return truth


def real_recall():
    texts = textnb.load_corpus("banking77")["text"].drop_duplicates().tolist()
    sets = CountVectorizer(analyzer=features).fit_transform(texts)
    sizes = sets.getnnz(axis=1)

    def jaccard(rows):
        shared = (sets[rows] @ sets.T).toarray()
        return shared / (sizes[rows, None] + sizes - shared)

    truth, table = brute_force(jaccard, len(texts), 0.7), textnb.TextIndex().fit(texts).duplicates()
    yield row("Banking77, words: recall", recall(table, truth))
    index = textnb.TextIndex(MODEL, precision="int8", progress=False).fit(texts)
    vectors = index.parts_[0].vectors_
    truth = brute_force(lambda rows: vectors[rows] @ vectors.T, len(texts), 0.95)
    yield row("Banking77, vectors: recall", recall(index.duplicates(), truth))


def main():
    rows = []
    jobs = {"reviews, words": reviews, "copies, words": copies, "stand-in vectors": stand_ins}
    for name, make in jobs.items():
        usual, large = (in_new_process(measure, make, count) for count in (SIZE, 10 * SIZE))
        rows += map(growth, [f"{name}: index", f"{name}: duplicates"], usual, large)
        rows += [row(f"{name}: recall", [usual[2], large[2]])] if usual[2] else []
    report("duplicates", METHOD, [*rows, *real_recall()], ["numba", "numpy"])


if __name__ == "__main__":
    main()
