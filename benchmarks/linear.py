"""The default TextClassifier against fastText, and against TF-IDF with a linear SVM."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

import textnb
from benchmarks.figures import accuracy
from benchmarks.harness import (
    THREADS,
    Cost,
    beside,
    in_new_process,
    measured,
    race,
    report,
    row,
    seconds_each,
    timed,
)
from benchmarks.texts import SHORT_TEXT, captions, imdb_test, lists

SVM = "TF-IDF and LinearSVC"
SPEED_TARGETS = {"fastText": 2, SVM: 5}
SHORT_TEXT_TARGETS = {"fastText": 0.2, SVM: 2}
# fastText's epochs and learning rate. Beyond IMDb, a few were tried on held-out training texts.
SCHEDULES = {
    "IMDb": (10, 0.5),
    "newsgroups": (50, 1.0),
    "rotten_tomatoes": (5, 1.0),
    "German captions": (3, 0.5),
}
METHOD = (
    "TextClassifier() with the same defaults throughout, from raw strings to predicted labels, "
    "each side in a new process. Times leave out imports. IMDb's include starting numba and "
    "loading the kernels; the others come after a fit on 100 texts, and 'Starting up' has that "
    "cost. One peer is TF-IDF on words and bigrams (sublinear counts) with LinearSVC(C=0.5). The "
    "other is fastText with bigrams and dim=10 on all cores, on lower-cased text with punctuation "
    "set apart, and with its epochs and rate chosen for each corpus. IMDb has its official halves; "
    "newsgroups has no headers, footers or quotes; the captions are Multi30k's, labelled by "
    "whether the English mentions a man: 20,000 to fit and 5,000 to test. One short text is "
    "one sentence repeated; a new one is each of rotten_tomatoes' validation sentences in turn, "
    "unknown words and all."
)


class FastText:
    """fastText with the `fit` and `predict` of the others. It learns only from a file."""

    def __init__(self, epochs, rate):
        import fasttext

        settings = {"wordNgrams": 2, "dim": 10, "lr": rate, "epoch": epochs, "thread": THREADS}
        self.train = partial(fasttext.train_supervised, **settings, verbose=0)

    @staticmethod
    def spaced(text):
        text = text.lower().replace("\n", " ")
        for mark in '.,!?"():;':
            text = text.replace(mark, f" {mark} ")
        return text

    def fit(self, texts, labels):
        with TemporaryDirectory() as folder:
            path = Path(folder) / "train.txt"
            with path.open("w", encoding="utf-8") as file:
                file.writelines(f"__label__{y} {self.spaced(t)}\n" for t, y in zip(texts, labels))
            self.model = self.train(str(path))
        return self

    def predict(self, texts):
        found, _ = self.model.predict([self.spaced(text) for text in texts])
        return [labels[0].removeprefix("__label__") for labels in found]


def new_model(side, corpus):
    if side == "textnb":
        return textnb.TextClassifier()
    if side == "fastText":
        return FastText(*SCHEDULES[corpus])
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    return make_pipeline(TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True), LinearSVC(C=0.5))


class Trial(NamedTuple):
    accuracy: float
    cost: Cost
    one_text: float  # seconds
    new_text: float


def trial(side, corpus, train, test):
    model, (texts, labels) = new_model(side, corpus), test
    if corpus != "IMDb":
        new_model(side, corpus).fit(*(column[:100] for column in train)).predict(texts[:100])
    predicted, cost = measured(lambda: model.fit(*train).predict(texts))
    right = np.mean(np.array(predicted) == np.array(labels))
    repeated = seconds_each(partial(model.predict, [SHORT_TEXT]))
    sentences = textnb.load_corpus("rotten_tomatoes", "valid")["text"].tolist()
    model.predict(["mispeled"])  # builds the table of typos
    seconds = timed(lambda: [model.predict([text]) for text in sentences])[1]
    return Trial(right, cost, repeated, seconds / len(sentences))


def compare(corpus, train, test):
    ours, *others = (
        in_new_process(trial, side, corpus, lists(train), lists(test))
        for side in ["textnb", *SPEED_TARGETS]
    )
    peers = dict(zip(SPEED_TARGETS, others))
    accuracies = [beside(name, accuracy(peer.accuracy)) for name, peer in peers.items()]
    best = all(ours.accuracy > peer.accuracy for peer in others)
    yield row(f"{corpus}: accuracy", accuracy(ours.accuracy), accuracies, "above both", best)
    for name, peer in peers.items():
        yield race(f"{corpus}: fit and predict", ours.cost, name, peer.cost, SPEED_TARGETS[name])
    if corpus == "IMDb":
        for name, peer in peers.items():
            target = SHORT_TEXT_TARGETS.get(name)
            yield race("predict one short text", ours.one_text, name, peer.one_text, target)
            yield race("predict one new short text", ours.new_text, name, peer.new_text, target)


def main():
    rows = list(compare("IMDb", textnb.load_corpus("imdb"), imdb_test()))
    for name in ["newsgroups", "rotten_tomatoes"]:
        rows += compare(name, textnb.load_corpus(name, "train"), textnb.load_corpus(name, "test"))
    german = captions("source")
    rows += compare("German captions", german.head(20_000), german.tail(5_000))
    report("linear", METHOD, rows, ["scikit-learn", "fasttext", "numba", "numpy"])


if __name__ == "__main__":
    main()
