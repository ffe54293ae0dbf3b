"""Several labels a text."""

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_matrix
from scipy.special import logit
from sklearn.metrics import accuracy_score, f1_score
from sklearn.model_selection import cross_val_predict, cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

import textnb
from textnb import NgramVectorizer, TextClassifier
from textnb.classify import linear
from textnb.kernels.svm import BIAS

TOPICS = {"app": "crash", "billing": "refund", "urgent": "today"}
SMALL = {"dim": 16, "epochs": 20, "learning_rate": 0.03, "embeddings": "random"}
MODELS = {"ngram": {}, "bow": {}} | dict.fromkeys(["cnn", "rnn", "lstm", "transformer"], SMALL)


def tickets(n, seed=0, noise=0.0):
    """Texts that name each of their labels by a word, unless noise flips it."""
    random = np.random.default_rng(seed)
    has = random.random((n, 3)) < [0.5, 0.3, 0.1]
    said = has ^ (random.random((n, 3)) < noise)
    names, words = np.array(list(TOPICS)), np.array(list(TOPICS.values()))
    filler = random.integers(30, size=(n, 3)).astype(str)
    texts = [" ".join(random.permutation([*words[row], *rest])) for row, rest in zip(said, filler)]
    return texts, [names[row].tolist() for row in has]


def table(lists):
    return MultiLabelBinarizer(classes=list(TOPICS)).fit_transform(lists)


@pytest.fixture(scope="module", params=MODELS)
def fitted(request):
    return TextClassifier(request.param, **MODELS[request.param]).fit(*tickets(300))


def test_every_label_is_learned(fitted):
    texts, labels = tickets(200, seed=1)
    predicted = fitted.predict(texts)
    assert fitted.classes_.tolist() == list(TOPICS) and [] in predicted
    assert f1_score(table(labels), table(predicted), average="macro") > 0.9
    assert (table(predicted) == (fitted.predict_proba(texts) > fitted.thresholds_)).all()
    assert fitted.predict([]) == [] and fitted.predict_proba([]).shape == (0, 3)


def test_score_is_scikit_learns_accuracy(fitted):
    (texts, labels), weights = tickets(100, seed=1, noise=0.1), np.arange(100)
    expected = accuracy_score(table(labels), table(fitted.predict(texts)), sample_weight=weights)
    assert fitted.score(texts, map(set, labels), weights) == pytest.approx(expected)
    for wrong in (["app"], [[1]]):
        with pytest.raises(TypeError, match=r"fitted on labels like \['app'\]"):
            fitted.score(["crash"], wrong)


def test_each_label_is_explained_alone(fitted):
    for label, word in TOPICS.items():
        why = fitted.explain("crash refund today 7", label)
        assert max(why, key=lambda pair: pair[1])[0] == word and why.probability > 0.5


def test_a_save_keeps_the_thresholds(fitted, tmp_path):
    texts, _ = tickets(50, seed=2, noise=0.2)
    fitted.save(tmp_path / "model")
    loaded = textnb.load(tmp_path / "model")
    assert loaded.predict(texts) == fitted.predict(texts)
    assert loaded.explain(texts[0], "app") == fitted.explain(texts[0], "app")
    loaded.thresholds_ = np.zeros(3)
    assert loaded.predict(["7"]) == [list(TOPICS)]


def test_an_explanation_adds_up_to_the_logit():
    fitted, text = TextClassifier().fit(*tickets(300, noise=0.1)), "refudn crashing today 7 7"
    with_text, without = logit(fitted.predict_proba([text, ""]))
    totals = [sum(fitted.explain(text, label).weights) for label in TOPICS]
    assert totals == pytest.approx(with_text - without, abs=1e-3)


def test_probabilities_come_true_and_thresholds_beat_a_half():
    fitted = TextClassifier().fit(*tickets(3_000, noise=0.25))
    texts, labels = tickets(3_000, seed=1, noise=0.25)
    probabilities, has = fitted.predict_proba(texts), table(labels)
    for part in np.array_split(probabilities.argsort(axis=None), 5):
        assert probabilities.flat[part].mean() == pytest.approx(has.flat[part].mean(), abs=0.05)
    ours, halves = table(fitted.predict(texts)), probabilities > 0.5
    assert f1_score(has, ours, average="macro") > f1_score(has, halves, average="macro") + 0.03


@pytest.mark.parametrize("class_weight", ["balanced", {"urgent": 5}])
def test_a_class_weight_gives_a_rare_label_more_often(class_weight):
    texts, labels = tickets(1_000, noise=0.3)
    plain, weighted = (
        table(TextClassifier(class_weight=weight).fit(texts, labels).predict(texts))[:, 2].mean()
        for weight in (None, class_weight)
    )
    assert weighted > plain + 0.05


def test_the_svms_equal_scikit_learns():
    texts, labels = tickets(200, noise=0.1)
    features, has = NgramVectorizer(dtype=np.float32).fit_transform(texts), table(labels) > 0
    ours, _ = linear.fit_svm(features, has, np.ones(200), C=0.1, seed=0, tolerance=1e-5)
    for weights, y in zip(ours.T, has.T):
        boost = (((~y).sum() + 1) / (y.sum() + 1)) ** 0.5
        theirs = LinearSVC(C=0.1 * linear.LABEL_COST, intercept_scaling=BIAS, tol=1e-8)
        theirs.fit(features, y, np.where(y, boost, 1))
        assert np.allclose(weights, theirs.coef_[0], atol=2e-3)


@pytest.mark.parametrize("inner", [list, tuple, set, frozenset, np.array, lambda row: row * 2])
@pytest.mark.parametrize("outer", [list, iter, lambda rows: pd.Series(rows, range(40, 0, -1))])
def test_any_collection_of_collections(inner, outer):
    texts, labels = tickets(40)
    fitted = TextClassifier().fit(texts, outer([inner(row) for row in labels]))
    assert fitted.predict(texts) == labels and type(fitted.classes_[0]) is str


@pytest.mark.parametrize(
    "labels",
    [
        [["a"], [], []],
        [["a", "b"], ["a"], ["a"]],
        [[3], [7], [3, 7]],
        [[0, 1], [0], [1]],
        [["a"], ["b"], ["c"]],
    ],
)
def test_the_smallest_corpora_are_learned(labels):
    assert TextClassifier().fit(["x", "y", "z"], labels).predict(["x", "y", "z"]) == labels


def test_no_text_goes_bare_unless_a_training_text_did():
    texts, labels = zip(*[row for row in zip(*tickets(300)) if row[1]])
    fitted = TextClassifier().fit(texts, labels)
    fitted.thresholds_ = np.ones(3)
    assert fitted.predict(["refund"]) == [["billing"]]


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([["a"], "b", []], "row 1 is 'b'. Give every text a list"),
        ([["a"], np.nan, []], "row 1 is nan"),
        ([["a"], ["b"], ["a", None]], r"missing value \(None\) in row 2"),
        ([["a"], [1], []], "mixes numbers and strings"),
        ([["a"], [["b"]], []], "list in row 1"),
        ([[], [], []], "the same list"),
        ([["a", "b"], ["b", "a"], ["a", "b"]], "the same list"),
        ([[0, 1, 0], [1, 1, 0], [0, 0, 1]], "rows of 0s and 1s"),
        (2 * np.eye(3), "only 0s and 1s"),
        (pd.DataFrame({"a": [1, 0, None], "b": [0, 1, 1]}, dtype="Int64"), "only 0s and 1s"),
        (pd.DataFrame(np.eye(3), columns=list("aba")), "two columns of one name"),
        (np.eye(2), "3 texts but 2 labels"),
    ],
)
def test_bad_lists_are_named(labels, message):
    with pytest.raises((TypeError, ValueError), match=message):
        TextClassifier().fit(["x", "y", "z"], labels)


@pytest.mark.parametrize("form", [np.array, csr_matrix, pd.DataFrame])
def test_a_table_learns_what_its_lists_do(form):
    texts, labels = tickets(100, noise=0.1)
    lists, marks = (TextClassifier().fit(texts, y) for y in (labels, form(table(labels))))
    assert (marks.predict_proba(texts) == lists.predict_proba(texts)).all()
    assert (marks.predict(texts) == table(lists.predict(texts))).all()
    assert marks.score(texts, form(table(labels))) == lists.score(texts, labels)


@pytest.mark.parametrize("model", ["ngram", "cnn"])
def test_a_table_keeps_its_columns_even_if_one_is_empty(model, tmp_path):
    texts, labels = tickets(100)
    frame = pd.DataFrame(table(labels), columns=list(TOPICS)).assign(unused=0).iloc[:, ::-1]
    fitted = TextClassifier(model, class_weight="balanced", **MODELS[model]).fit(texts, frame)
    fitted.save(tmp_path / "model")
    said = textnb.load(tmp_path / "model").predict(texts)
    assert fitted.classes_.tolist() == list(frame) and not said[:, 0].any()
    assert fitted.score(texts, frame) == accuracy_score(frame, said) > 0.8


def test_a_table_goes_through_scikit_learns_tools():
    texts, labels = tickets(200)
    task = TextClassifier(), texts, table(labels)
    for scoring in (None, "f1_macro", "roc_auc"):
        assert cross_val_score(*task, cv=2, scoring=scoring, error_score="raise").min() > 0.8
    assert cross_val_predict(*task, cv=2, method="predict_proba").shape == (200, 3)
    assert textnb.compare(texts, table(labels)).loc["ngram", "micro_f1"] > 0.9


def test_compare_takes_our_models_and_scikit_learns():
    texts, labels = tickets(400, noise=0.1)
    theirs = make_pipeline(NgramVectorizer(), OneVsRestClassifier(LinearSVC()))
    results = textnb.compare(texts, pd.Series(labels), {"ours": "ngram", "theirs": theirs})
    assert results.measure == "macro_f1" and results.loc["majority", "p_value"] < 0.01
    held, due = results.held_out["text"].tolist(), table(results.held_out["label"])
    ours = table(results.models["ours"].predict(held))
    for name, said in {"ours": ours, "theirs": results.models["theirs"].predict(held)}.items():
        expected = [f1_score(due, said, average=average) for average in ("macro", "micro")]
        expected.append(accuracy_score(due, said))
        found = results.loc[name, ["macro_f1", "micro_f1", "accuracy"]].tolist()
        assert found == pytest.approx(expected)
        assert len(results.mistakes(name, n=None)) == (due != said).any(axis=1).sum()
    assert results.mistakes("ours")["confidence"].between(0, 1).all()
    assert "labelled [" in results.explain_mistakes("ours")._repr_html_()
    assert results.plot()._repr_html_()
