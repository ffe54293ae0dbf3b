"""class_weight and sample_weight, for every kind of classifier."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score, recall_score
from sklearn.svm import LinearSVC
from sklearn.utils.class_weight import compute_sample_weight

import textnb
from textnb import NgramVectorizer, TextClassifier, load_corpus
from textnb.classify.linear import fit_svm
from textnb.kernels.svm import BIAS

MODELS = {"ngram": {}, "bow": {}, "cnn": {"dim": 8, "epochs": 3, "embeddings": "random"}}


def noisy(n=900, seed=0):
    """Texts with one word that hints at the label, and one of their own. One label is rare."""
    random = np.random.default_rng(seed)
    y = random.choice(3, n, p=[0.7, 0.24, 0.06])
    hints = np.where(random.random(n) < 0.5, y, random.integers(3, size=n))
    texts = [f"{'xyz'[hint]} {row}" for row, hint in enumerate(hints)]
    return texts, np.array(["common", "middle", "rare"])[y], np.eye(3)[hints]


@pytest.mark.parametrize("class_weight", ["balanced", {"rare": 8, "common": 0.5}])
@pytest.mark.parametrize("uneven", [False, True])
def test_weights_mean_what_they_do_to_scikit_learn(class_weight, uneven):
    texts, labels, hints = noisy(3_000)
    weights = np.random.default_rng(1).uniform(0.2, 3, len(texts)) if uneven else None
    texts = [  # told apart by a few words that say nothing
        " ".join([text[0], *(f"{place}{bit}" for place, bit in enumerate(f"{row:012b}"))])
        for row, text in enumerate(texts)
    ]
    ours = TextClassifier("bow", class_weight=class_weight).fit(texts, labels, weights)
    theirs = LogisticRegression(class_weight=class_weight).fit(hints, labels, weights)
    assert np.abs(ours.predict_proba(texts) - theirs.predict_proba(hints)).mean() < 0.05


@pytest.mark.parametrize("model", MODELS)
def test_a_class_weight_is_a_weight_on_each_of_its_texts(model):
    texts, labels, _ = noisy(200)
    by_class = TextClassifier(model, class_weight="balanced", **MODELS[model]).fit(texts, labels)
    weights = 7 * compute_sample_weight("balanced", labels)
    by_text = TextClassifier(model, **MODELS[model]).fit(texts, labels, sample_weight=weights)
    assert np.allclose(by_class.predict_proba(texts), by_text.predict_proba(texts), atol=1e-3)


def test_a_class_weight_multiplies_the_odds():
    texts, labels, _ = noisy(200)
    plain = TextClassifier().fit(texts, labels).predict_proba(texts)
    weighted = TextClassifier(class_weight={"rare": 5}).fit(texts, labels).predict_proba(texts)
    assert np.allclose(weighted, softmax(np.log(plain * [1, 1, 5]), axis=1))


@pytest.mark.parametrize("copies", [1, 3])
def test_balanced_finds_a_rare_class(copies):
    train, valid = (load_corpus("rotten_tomatoes", split) for split in ("train", "valid"))
    rows = pd.concat([train[(train["label"] == "neg") | (train.index % 30 == 0)]] * copies)
    plain, balanced = (
        TextClassifier(class_weight=weight).fit(rows["text"], rows["label"]).predict(valid["text"])
        for weight in (None, "balanced")
    )
    assert recall_score(valid["label"], plain, pos_label="pos") < 0.15
    assert recall_score(valid["label"], balanced, pos_label="pos") > 0.45
    assert balanced_accuracy_score(valid["label"], balanced) > 0.6


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("wrap", [str, lambda label: [label]])
def test_the_heavier_texts_win_an_argument(model, wrap):
    texts = [f"{word} {row}" for row in range(60) for word in ("x", "y")] * 2
    labels = [*map(wrap, "ab" * 60), *map(wrap, "ba" * 60)]
    settings = MODELS[model] | ({"epochs": 10} if model == "cnn" else {})
    for weights, expected in [((9, 1), ["a", "b"]), ((1, 9), ["b", "a"])]:
        fitted = TextClassifier(model, **settings).fit(texts, labels, np.repeat(weights, 120))
        assert list(fitted.predict(["x", "y"])) == [wrap(label) for label in expected]


def test_a_text_of_no_weight_is_left_out():
    texts, labels, _ = noisy(100)
    weights = pd.Series([1] * 100 + [0, 0], index=range(102, 0, -1))
    ours = TextClassifier().fit([*texts, "x", "new"], [*labels, "rare", "other"], weights)
    without = TextClassifier().fit(texts, labels)
    assert (ours.predict_proba(texts) == without.predict_proba(texts)).all()


def test_the_weighted_svm_equals_scikit_learns():
    texts, labels, _ = noisy(200)
    features, y = NgramVectorizer(dtype=np.float32).fit_transform(texts), labels == "common"
    weights = np.random.default_rng(0).uniform(0.1, 2, len(y))
    ours, _ = fit_svm(features, y.astype(int), weights, C=0.3, seed=0, tolerance=1e-5)
    theirs = LinearSVC(C=0.3, intercept_scaling=BIAS, tol=1e-8)
    theirs.fit(features, ~y, weights * compute_sample_weight("balanced", y))
    assert np.allclose(ours[:, 0], theirs.coef_[0], atol=2e-3)


def test_weights_are_saved(tmp_path):
    texts, labels, _ = noisy(100)
    fitted = TextClassifier(class_weight={"rare": 9}).fit(texts, labels)
    fitted.save(tmp_path / "model")
    loaded = textnb.load(tmp_path / "model")
    assert loaded.class_weight == {"rare": 9}
    assert (loaded.predict_proba(texts) == fitted.predict_proba(texts)).all()


@pytest.mark.parametrize(
    ("class_weight", "sample_weight", "message"),
    [
        ("balance", None, "Pass 'balanced', or a dict"),
        (np.ones(2), None, "Pass 'balanced', or a dict"),
        ({"a": -1}, None, "class_weight of 'a' must be a number above zero"),
        ({"A": 2}, None, "names 'A', which is not among the classes"),
        (None, [1], "each of the 2 texts, but it holds 1"),
        (None, [1, -1], "row 1 is -1"),
        (None, [np.nan, 1], "row 0 is nan"),
        (None, [0, 0], "cannot all be zero"),
        (None, ["heavy", "light"], "sample_weight must hold a number"),
        (None, 3, "sample_weight must hold a number"),
        (None, {1, 2}, "sample_weight must be in order"),
        (None, {0: 5, 1: 5}, "in a list or one column"),
        (None, np.ones((2, 1)), "in a list or one column"),
        (None, [1, 0], "only one class"),
    ],
)
def test_bad_weights_are_named(class_weight, sample_weight, message):
    with pytest.raises((TypeError, ValueError), match=message):
        TextClassifier(class_weight=class_weight).fit(["x", "y"], ["a", "b"], sample_weight)
