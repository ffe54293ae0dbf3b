"""The default TextClassifier against TF-IDF on words and characters: typos, few and several labels.

    python -m benchmarks.robustness [--valid]

With --valid it is scored on validation texts, for tuning, and nothing is stored.
"""

import argparse
import csv
import random
import re
from string import ascii_lowercase

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

import textnb
from benchmarks.figures import accuracy, figure
from benchmarks.harness import Cost, beside, in_new_process, in_words, measured, race, report, row
from benchmarks.texts import lists
from textnb.corpora.downloads import data_folder

PEER = "TF-IDF and LinearSVC"
SPEED_TARGET, FEW, DRAWS, TAGGED = 4, 8, 5, 10_000
METHOD = (
    "TextClassifier() with its defaults, from raw strings to predicted labels, each side in a new "
    "process and after a fit on 100 texts. The peer is TF-IDF on words and bigrams and on "
    "characters (char_wb, 2 to 5), with sublinear counts and LinearSVC(C=0.5). With typos, 30% of "
    "the test words of four letters or more have two letters swapped, or one left out, added or "
    f"changed. Few labels are the mean of {DRAWS} random samples. GoEmotions (Demszky et al., "
    f"2020) has several labels a text, and both sides fit its first {TAGGED:,} rows. There the "
    "peer has one balanced SVM a label, with C=0.1. "
    "Put train.tsv, dev.tsv and test.tsv from goemotions/data, in "
    "github.com/google-research/google-research, in a folder goemotions inside the data folder."
)


def with_typos(texts):
    generator = random.Random(0)

    def slip(match):
        word = match[0]
        if generator.random() >= 0.3:
            return word
        i, letter = generator.randrange(len(word) - 1), generator.choice(ascii_lowercase)
        first, second = word[i : i + 2]
        typed = generator.choice([second + first, second, first + letter + second, letter + second])
        return word[:i] + typed + word[i + 2 :]

    return [re.sub(r"[^\W\d_]{4,}", slip, text) for text in texts]


def words_and_characters(svm):
    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
    characters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
    return make_pipeline(make_union(words, characters), svm)


class OneSVMALabel:
    """The peer, taking and giving a list of labels for each text."""

    def fit(self, texts, labels):
        self.binarizer = MultiLabelBinarizer()
        svms = OneVsRestClassifier(LinearSVC(C=0.1, class_weight="balanced"))
        self.pipeline = words_and_characters(svms).fit(texts, self.binarizer.fit_transform(labels))
        return self

    def predict(self, texts):
        return self.binarizer.inverse_transform(self.pipeline.predict(texts))


def trial(side, trainings, texts):
    """For each training set: its answers on the texts, those with typos, and the cost."""

    def new_model():
        if side == "textnb":
            return textnb.TextClassifier()
        several = isinstance(trainings[0][1][0], list)
        return OneSVMALabel() if several else words_and_characters(LinearSVC(C=0.5))

    def run(train):
        model = new_model()
        answers, cost = measured(lambda: model.fit(*train).predict(texts))
        return answers, model.predict(with_typos(texts)) if train is trainings[0] else None, cost

    new_model().fit(*(column[:100] for column in trainings[0])).predict(texts[:100])
    return [run(train) for train in trainings]


def one_label(corpus, train, test):
    shuffles = (train.sample(frac=1, random_state=seed) for seed in range(DRAWS))
    trainings = [lists(train), *(lists(rows.groupby("label").head(FEW)) for rows in shuffles)]
    texts, labels = lists(test)
    scores, costs = [], []
    for side in ("textnb", PEER):
        (clean, typos, cost), *few = in_new_process(trial, side, trainings, texts)
        answers = clean, typos, [said for said, _, _ in few]
        scores.append([np.mean(np.array(said, object) == labels) for said in answers])
        costs.append([cost, Cost(*np.mean([each for _, _, each in few], axis=0))])
    for case, ours, theirs in zip(["clean", "with typos", f"{FEW} labels a class"], *scores):
        peer = beside(PEER, accuracy(theirs))
        yield row(f"{corpus}: accuracy, {case}", accuracy(ours), peer, "no lower", ours >= theirs)
    for case, ours, theirs in zip(["all labels", f"{FEW} labels a class"], *costs):
        yield race(f"{corpus}: fit and predict, {case}", ours, PEER, theirs, SPEED_TARGET)


def goemotions(split):
    path = data_folder() / "goemotions" / f"{split}.tsv"
    options = {"header": None, "quoting": csv.QUOTE_NONE, "dtype": str, "keep_default_na": False}
    table = pd.read_table(path if path.exists() else f"{path}.gz", **options)
    return table[0].tolist(), table[1].str.split(",").tolist()


def several_labels(train, test):
    (texts, labels), binarizer = test, MultiLabelBinarizer().fit(train[1] + test[1])
    [(ours, _, our_cost)], [(theirs, _, their_cost)] = (
        in_new_process(trial, side, [train], texts) for side in ("textnb", PEER)
    )
    due, *said = map(binarizer.transform, [labels, ours, theirs])
    for average in ("micro", "macro"):
        scores = [f1_score(due, each, average=average, zero_division=0) for each in said]
        own, peer = (figure("{f1:.1%}", f1=score) for score in scores)
        met = scores[0] > scores[1]
        yield row(f"GoEmotions: {average}-F1", own, beside(PEER, peer), "higher", met)
    yield race("GoEmotions: fit and predict", our_cost, PEER, their_cost)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--valid", action="store_true", help="score on valid, and store nothing")
    valid, rows = parser.parse_args().valid, []
    for corpus in ("banking77", "rotten_tomatoes", "manuals"):
        splits = "train", "valid" if valid else "test"
        rows += one_label(corpus, *(textnb.load_corpus(corpus, split) for split in splits))
    train = [column[:TAGGED] for column in goemotions("train")]
    rows += several_labels(train, goemotions("dev" if valid else "test"))
    if valid:
        print(*(" | ".join(in_words(line).values()) for line in rows), sep="\n")
    else:
        report("robustness", METHOD, rows, ["scikit-learn", "numba", "numpy"])


if __name__ == "__main__":
    main()
