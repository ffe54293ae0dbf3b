"""The TextClassifier front: labels, errors and the scikit-learn protocol."""

import pickle
import time

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from textnb import TextClassifier

TEXTS = ["good film", "bad film", "a good plot", "a bad plot", "so good", "so bad"]
LABELS = ["pos", "neg"] * 3


@pytest.fixture(scope="module")
def fitted():
    return TextClassifier().fit(TEXTS, LABELS)


@pytest.mark.parametrize("pair", [("007", "7"), (10, -3), (True, False), (2.0, 1.0)])
@pytest.mark.parametrize(
    "container",
    [
        list,
        iter,
        np.array,
        lambda labels: pd.Series(labels, index=range(9, 3, -1)),
        lambda labels: pd.Series(labels, dtype="category"),
        lambda labels: pd.Series(labels, dtype=object),
    ],
)
def test_labels_come_back_as_given(pair, container):
    predicted = TextClassifier().fit(TEXTS, container(pair * 3)).predict(["good", "bad"]).tolist()
    assert predicted == list(pair) and type(predicted[0]) is type(pair[0])


@pytest.mark.parametrize(
    "labels",
    [
        pd.cut([0.9, -0.9] * 3, 2),
        pd.qcut(pd.Series([9, 1, 8, 2, 7, 3]), 2),
        pd.cut(pd.Series([9, 1] * 3), 2, labels=[0.5, 1.5]),
        list(pd.cut([9, 1] * 3, 2)),
        pd.Categorical(pd.period_range("2020", periods=2, freq="Y").tolist() * 3),
    ],
)
def test_categories_are_labels(labels):
    classifier = TextClassifier().fit(TEXTS, labels)
    assert classifier.predict(TEXTS).tolist() == list(labels)
    assert classifier.score(TEXTS, labels) == 1
    assert classifier.explain("good").label == next(iter(labels))
    with pytest.raises(TypeError, match="fitted on labels like"):
        classifier.score(TEXTS, LABELS)


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([str(round(n % 148 / 80 - 0.9, 2)) for n in range(2_000)], "measurements"),
        ([f"{n % 90},{n % 7}5" for n in range(2_000)], "measurements"),
        (["n/a", *(f"{n % 300 / 3:.1f}%" for n in range(2_000))], "measurements"),
        (range(40_000), "ids"),
        ([f"ticket-{n:x}" for n in range(500)], "ids"),
        ([n // 3 for n in range(60_000)], "GB.* ids"),
    ],
)
def test_measurements_and_ids_are_refused_quickly(labels, message, fitted):
    texts, start = [f"text {n}" for n in range(len(labels))], time.process_time()
    with pytest.raises(ValueError, match=message):
        TextClassifier().fit(texts, labels)
    assert time.process_time() - start < 3


@pytest.mark.parametrize(
    "labels",
    [
        [str(n / 2) for n in range(1, 11)],
        [f"{n}.0" for n in range(77)],
        pd.Categorical([f"250.{n}1" for n in range(77)]),
        [f"intent {n}" for n in range(150)],
    ],
)
def test_ratings_codes_and_one_example_a_class_are_learned(labels):
    texts = [f"word{n}" for n in range(len(labels))]
    assert TextClassifier().fit(texts, labels).score(texts, labels) == 1


def test_generators_work_everywhere():
    classifier = TextClassifier().fit(iter(TEXTS), iter(LABELS))
    assert classifier.predict(iter(TEXTS)).tolist() == LABELS
    assert classifier.predict_proba(iter(TEXTS)).shape == (6, 2)
    assert classifier.score(iter(TEXTS), iter(LABELS)) == 1


def test_score_is_accuracy(fitted):
    assert fitted.score(["good", "bad"], ["pos", "pos"]) == 0.5
    assert fitted.score(["good", "bad"], ["pos", "unheard of"], sample_weight=[3, 1]) == 0.75
    with pytest.raises(TypeError, match="fitted on labels like 'neg'"):
        fitted.score(["good", "bad"], [1, 0])


def test_no_texts_give_no_predictions(fitted):
    assert fitted.predict([]).shape == (0,) and fitted.predict_proba([]).shape == (0, 2)


@pytest.mark.parametrize(
    ("texts", "labels", "message"),
    [
        ("good", ["pos"], r"Pass \[text\]"),
        (pd.DataFrame({"text": TEXTS}), LABELS, "one column"),
        (["a", None], ["x", "y"], "row 1"),
        ([], [], "no rows"),
        (["a", "b"], ["x", "x"], "only one class, 'x'"),
        (["a", "b", "c"], ["x", "y"], "3 texts but 2 labels"),
        (["a", "b"], ["x", None], "missing value .* row 1"),
        (["a", "b"], [np.nan, 1.0], "missing value .* row 0"),
        (["a", "b"], pd.Series([1, None], dtype="Int64"), "missing value .* row 1"),
        (["a", "b"], [0.5, 1], "fraction"),
        (["a", "b"], [1, "1"], "mixes numbers and strings"),
        (["a", "b"], [{"x": 1}, {"y": 1}], "dict in row 0"),
        (["a", "b"], "xy", "labels is a str"),
        (["a", "b"], None, "labels is a NoneType"),
        (["a", "b"], pd.DataFrame({"label": ["x", "y"]}), r"shape \(2, 1\)"),
        (["", " "], ["x", "y"], "nothing to count"),
        (set(TEXTS), LABELS, "texts must be in order"),
        (["a", "b"], {"x", "y"}, "labels must be in order"),
        (["a", "b"], iter({"x", "y"}), "labels must be in order"),
        (["a", "b"], pd.cut([1, 9], [0, 2, 4]), "missing value .* row 1"),
    ],
)
def test_bad_data_is_named(texts, labels, message):
    with pytest.raises((TypeError, ValueError), match=message):
        TextClassifier().fit(texts, labels)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"model": "ngrams"}, "'bow', 'ngram'"),
        ({"epochs": 3}, "'ngram' model does not take the setting epochs"),
        ({"model": "bow", "ngram_range": (1, 2)}, "does not take the setting ngram_range"),
        ({"ngram_range": 3}, "ngram_range must be"),
        ({"C": 0}, "C must be"),
        ({"random_state": -1}, "random_state must be"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        TextClassifier(**settings).fit(TEXTS, LABELS)


def test_not_fitted():
    for call in [
        lambda c: c.predict(["a"]),
        lambda c: c.explain("a"),
        lambda c: c.score(["a"], [1]),
    ]:
        with pytest.raises(NotFittedError, match="Call fit"):
            call(TextClassifier())


def test_a_failed_fit_leaves_the_earlier_model():
    classifier = TextClassifier().fit(TEXTS, LABELS)
    with pytest.raises(ValueError):
        classifier.fit(["", ""], [1, 2])
    assert classifier.predict(TEXTS).tolist() == LABELS


def test_scikit_learn_protocol(fitted):
    assert is_classifier(fitted) and not hasattr(clone(fitted), "classes_")
    restored = pickle.loads(pickle.dumps(fitted))
    assert (restored.predict_proba(TEXTS) == fitted.predict_proba(TEXTS)).all()

    pipeline = make_pipeline(FunctionTransformer(np.char.upper), TextClassifier())
    assert cross_val_score(pipeline, TEXTS, LABELS, cv=3, scoring="roc_auc").tolist() == [1, 1, 1]
    search = GridSearchCV(pipeline, {"textclassifier__model": ["bow", "ngram"]}, cv=3)
    assert search.fit(TEXTS, LABELS).best_score_ == 1


@pytest.mark.parametrize("random_state", [0, None, np.random.RandomState(0)])
def test_global_random_state_is_left_alone(random_state):
    before = pickle.dumps(np.random.get_state())
    TextClassifier(random_state=random_state).fit(TEXTS, LABELS)
    assert pickle.dumps(np.random.get_state()) == before


def test_explanation_as_data(fitted):
    explanation = fitted.explain("So good, zzz")
    assert explanation.tokens == ["so", "good", ",", "zzz"] and explanation.label == "pos"
    assert explanation.probability == fitted.predict_proba(["So good, zzz"])[0, 1]
    assert explanation.top(1)[0][0] == "good" and dict(explanation)["zzz"] == 0
    assert explanation.to_frame()["weight"].tolist() == explanation.weights

    against = fitted.explain("So good, zzz", label="neg")
    assert np.allclose(against.weights, -np.array(explanation.weights))
    with pytest.raises(ValueError, match="not among the classes"):
        fitted.explain("good", label="maybe")
    with pytest.raises(TypeError, match="one string"):
        fitted.explain(["good"])


def test_explanation_shows_markup_as_text():
    classifier = TextClassifier().fit(["<script>", "fine"], ["<b>$x$</b>", "ok"])
    html = classifier.explain("<script>")._repr_html_()
    assert "&lt;b&gt;$x$" in html and "<b>" not in html and "<script" not in html
