"""NgramVectorizer against CountVectorizer: time and memory, on several kinds of text."""

from functools import partial

import textnb
from benchmarks.figures import figure
from benchmarks.harness import beside, in_new_process, measured, race, report, row, seconds_each
from benchmarks.texts import SHORT_TEXT, captions

PEER = "CountVectorizer"
JOBS = [("words", (1, 1), 4), ("words and bigrams", (1, 2), 8)]  # name, n-grams, speed target
METHOD = (
    "From raw strings to a CSR matrix, each side in a new process. The texts are the 25,000 IMDb "
    "training reviews unless a row says otherwise. Memory is the most that a call adds to its "
    "process. A 'first call' also starts numba and loads the kernels; the other rows come after a "
    "call on ten texts. CountVectorizer has no setting for threads, and runs with its own default "
    "tokenizer, which skips punctuation and one-letter words and so has less to count."
)


def vectorizer(side, ngram_range):
    if side == "textnb":
        return textnb.NgramVectorizer(ngram_range)
    from sklearn.feature_extraction.text import CountVectorizer

    return CountVectorizer(ngram_range=ngram_range)


def first_call(side, ngram_range, texts):
    return measured(partial(vectorizer(side, ngram_range).fit_transform, texts))[1]


def later_calls(side, ngram_range, texts):
    """The costs of fit_transform and of transform, and the seconds to transform one short text."""
    model = vectorizer(side, ngram_range).fit(texts[:10])
    fitting = measured(partial(model.fit_transform, texts))[1]
    transforming = measured(partial(model.transform, texts))[1]
    return fitting, transforming, seconds_each(partial(model.transform, [SHORT_TEXT]))


def both_sides(function, *arguments):
    return [in_new_process(function, side, *arguments) for side in ("textnb", PEER)]


def compare(name, ngram_range, target, reviews, others):
    ours, theirs = both_sides(first_call, ngram_range, reviews)
    yield race(f"{name}: fit_transform, first call", ours, PEER, theirs, target)
    ours, theirs = both_sides(later_calls, ngram_range, reviews)
    yield race(f"{name}: fit_transform", ours[0], PEER, theirs[0], target)
    yield race(f"{name}: transform", ours[1], PEER, theirs[1], target)
    most, their_most = ours[0].megabytes, theirs[0].megabytes
    mine, peer = (figure("{megabytes:.0f} MB", megabytes=size) for size in (most, their_most))
    yield row(f"{name}: memory to fit", mine, beside(PEER, peer), "no more", most <= their_most)
    yield race(f"{name}: transform one short text", ours[2], PEER, theirs[2], 2)
    for kind, texts in others.items():
        ours, theirs = both_sides(later_calls, ngram_range, texts)
        yield race(f"{name}: fit_transform, {kind}", ours[0], PEER, theirs[0], target)


def main():
    reviews = textnb.load_corpus("imdb")["text"].tolist()
    others = {
        "newsgroups": textnb.load_corpus("newsgroups")["text"].tolist(),
        "25,000 German captions": captions("source")["text"].tolist(),
    }
    rows = [line for job in JOBS for line in compare(*job, reviews, others)]
    report("counting", METHOD, rows, ["scikit-learn", "numba", "numpy"])


if __name__ == "__main__":
    main()
