"""The default TextClassifier against TF-IDF with a linear SVM: accuracy, time and calibration."""

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import textnb
from benchmarks.counting import microseconds_each
from benchmarks.harness import imdb_test, report, row, timed

PEER = "TF-IDF and LinearSVC"
IMDB_TARGET, MARGIN = 0.915, 0.003
SPEED_TARGET, SHORT_TEXT_TARGET = 5, 2


def pipeline():
    return make_pipeline(TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True), LinearSVC(C=0.5))


def accuracy_and_seconds(model, train, test):
    return timed(
        lambda: model.fit(train["text"], train["label"]).score(test["text"], test["label"])
    )


def compare(name, train, test, least=None):
    ours, theirs = textnb.TextClassifier(), pipeline()
    accuracy, seconds = accuracy_and_seconds(ours, train, test)
    their_accuracy, their_seconds = accuracy_and_seconds(theirs, train, test)
    target = f"{least:.1%}, within 0.3 points" if least else "the peer's"
    met = accuracy >= (least - MARGIN if least else their_accuracy)
    yield row(f"{name}: accuracy", f"{accuracy:.2%}", f"{PEER}: {their_accuracy:.2%}", target, met)

    confidence = ours.predict_proba(test["text"]).max(axis=1).mean()
    yield row(f"{name}: mean probability of the prediction", f"{confidence:.1%}", "", "", None)

    ratio = their_seconds / seconds
    peer = f"{PEER}: {their_seconds:.2f} s ({ratio:.1f}×)"
    job = f"{name}: fit and predict"
    yield row(job, f"{seconds:.2f} s", peer, f"{SPEED_TARGET}×", ratio >= SPEED_TARGET)

    each, their_each = microseconds_each(ours.predict), microseconds_each(theirs.predict)
    ratio = their_each / each
    peer = f"{PEER}: {their_each:.0f} µs ({ratio:.1f}×)"
    job = f"{name}: predict one short text"
    yield row(job, f"{each:.0f} µs", peer, f"{SHORT_TEXT_TARGET}×", ratio >= SHORT_TEXT_TARGET)


def main():
    rows = list(compare("IMDb", textnb.load_corpus("imdb"), imdb_test(), IMDB_TARGET))
    for name in ["newsgroups", "rotten_tomatoes"]:
        rows += compare(name, textnb.load_corpus(name, "train"), textnb.load_corpus(name, "test"))
    method = (
        "TextClassifier() with the same defaults throughout, against TF-IDF on words and bigrams "
        "(sublinear counts) with LinearSVC(C=0.5), from raw strings. IMDb: the official training "
        "and test halves; its time includes loading the compiled kernels. The others: the train "
        "and test splits, newsgroups without headers, footers or quotes."
    )
    report("linear", method, rows, ["scikit-learn", "numba", "numpy"])


if __name__ == "__main__":
    main()
