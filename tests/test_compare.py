"""compare: its split, its figures and its mistakes."""

import pickle
import time
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy.stats import binomtest, permutation_test
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import accuracy_score, f1_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from textnb import TextClassifier, compare, load_corpus
from textnb.classify import comparison
from textnb.classify.holdout import hold_out, repeat_groups
from textnb.classify.measures import marks, swap_test

TEXTS = [f"{word} number {n}" for n in range(20) for word in ("good", "bad")]
LABELS = ["pos", "neg"] * 20


def bayes():
    return make_pipeline(CountVectorizer(), MultinomialNB())


@pytest.fixture(scope="module")
def reviews():
    return load_corpus("rotten_tomatoes", "train").head(1500)


@pytest.fixture(scope="module")
def results(reviews):
    return compare(reviews["text"], reviews["label"], ["ngram", bayes()])


def test_the_figures_match_a_fit_by_hand(reviews, results):
    train, test = reviews.drop(results.held_out.index), reviews.loc[results.held_out.index]
    predicted = bayes().fit(train["text"], train["label"]).predict(test["text"])
    interval = binomtest(sum(predicted == test["label"]), len(test)).proportion_ci(method="wilson")
    expected = [
        accuracy_score(test["label"], predicted),
        *interval,
        f1_score(test["label"], predicted, average="macro"),
    ]
    assert list(results.index) == ["majority", "ngram", "MultinomialNB"]
    assert results.loc["MultinomialNB"].iloc[:4].tolist() == pytest.approx(expected)
    assert results.loc["majority", "accuracy"] == (test["label"] == train["label"].mode()[0]).mean()
    assert (results[["seconds", "megabytes"]] > 0).all(axis=None)


def test_the_p_value_is_mcnemars_against_the_best(results):
    texts, labels = results.held_out["text"], results.held_out["label"]
    best = results.models[results.best].predict(texts) == labels
    assert results.loc[results.best, "p_value"] == 1
    for name in results.index.drop(results.best):
        counts = Counter(zip(best, results.models[name].predict(texts) == labels))
        wins, losses = counts[True, False], counts[False, True]
        assert results.loc[name, "p_value"] == pytest.approx(binomtest(wins, wins + losses).pvalue)


class WrongOnMultiples:
    def __init__(self, *factors):
        self.factors = factors

    def fit(self, texts, labels):
        return self

    def predict(self, texts):
        numbers = np.array(texts, dtype=int)
        return (numbers + np.any([numbers // 2 % n == 0 for n in self.factors], axis=0)) % 2


def test_overlapping_intervals_are_no_tie_and_repeats_no_evidence():
    models = {"good": WrongOnMultiples(4), "worse": WrongOnMultiples(4, 13)}
    texts, labels = [str(n) for n in range(1000)], [0, 1] * 500
    once, thrice = (compare(texts * n, labels * n, models) for n in (1, 3))
    assert once.loc["worse", "high"] > once.loc["good", "low"]
    assert once.loc["worse", "p_value"] < 0.05
    assert "good is the most accurate" in once.plot().html
    assert thrice["p_value"].tolist() == pytest.approx(once["p_value"].tolist())


def test_a_class_of_one_text_is_trained_on_and_not_tested():
    results = compare([*TEXTS, "Hm", "hm "], [*LABELS, "odd", "odd"], "bow")
    assert "odd" in results.models["bow"].classes_ and "odd" not in set(results.held_out["label"])


@pytest.mark.parametrize("names", [None, [0.5, 1.5]])
def test_categories_are_labels_for_every_model(names):
    results = compare(TEXTS, pd.cut([9, 1] * 20, 2, labels=names), ["bow", bayes()])
    assert results["accuracy"].tolist() == [0.5, 1, 1]


def test_a_hub_name_needs_no_publisher():
    candidates = comparison._candidates(["bert-base-uncased"], seed=0)
    assert candidates["bert-base-uncased"].model == "bert-base-uncased"


def test_long_names_are_told_apart_in_the_plot():
    names = [f"sentence-transformers/all-MiniLM-L{n}-v2" for n in (6, 12)]
    left, right = Figure().subplots(1, 2)
    comparison._draw(compare(TEXTS, LABELS, dict.fromkeys(names, "bow")), "accuracy", left, right)
    assert [label.get_text().replace("\n", "") for label in left.get_yticklabels()][1:] == names


def test_mistakes_are_wrong_and_most_confident_first(reviews, results):
    mistakes = results.mistakes("ngram", n=None)
    assert len(mistakes) == round((1 - results.loc["ngram", "accuracy"]) * len(results.held_out))
    assert mistakes["confidence"].is_monotonic_decreasing
    assert mistakes["text"].tolist() == reviews["text"][mistakes.index].tolist()
    assert f"Row {mistakes.index[0]}:" in results.explain_mistakes("ngram", n=1).html
    with pytest.raises(TypeError, match="no explain method"):
        results.explain_mistakes("MultinomialNB")
    with pytest.raises(ValueError, match="Choose one of"):
        results.mistakes("cnn")


def test_it_is_a_dataframe_that_survives_pickling(results):
    assert isinstance(results, pd.DataFrame)
    assert results.sort_values("accuracy").index[0] == "majority"
    assert pickle.loads(pickle.dumps(results)).mistakes().equals(results.mistakes())


def test_repeats_are_found_through_invisible_marks_and_long_runs_of_accents():
    assert repeat_groups(["good film", "\ufeffgood fi\u00adlm", "bad film"]).tolist() == [0, 0, 1]
    start = time.process_time()
    runs = ["a" + "\u0301\u0316" * 60_000, "a" + "\u0316\u0301" * 60_000]
    assert repeat_groups(runs).tolist() == [0, 0]
    assert time.process_time() - start < 3


def test_repeats_earn_no_credit():
    generator = np.random.default_rng(0)
    texts = [form.format(n) for form in ("word{} !", "WORD{}!", " Word{}\n!") for n in range(500)]
    results = compare(texts, np.tile(generator.integers(2, size=500), 3), bayes())
    assert set(Counter(results.held_out.index % 500).values()) == {3}
    assert results.loc["MultinomialNB", "accuracy"] < 0.7  # with a leak it would be near 1
    assert results.loc["majority", "high"] - results.loc["majority", "low"] > 0.18  # 100 texts


@pytest.mark.parametrize("seed", range(20))
def test_every_class_is_trained_on_whatever_the_repeats(seed):
    generator = np.random.default_rng(seed)
    groups = np.r_[0:8, generator.integers(8, size=12)]
    labels = np.r_[np.arange(8) % 4, generator.integers(4, size=12)]
    test = hold_out(groups, labels, generator.uniform(0.05, 0.95), seed)
    assert set(labels[~test]) == {0, 1, 2, 3}
    assert test.any() and set(groups[test]).isdisjoint(groups[~test])


def test_the_split_is_stratified_and_follows_its_seed():
    labels = np.array(["a"] * 900 + ["b"] * 98 + ["c"] * 2)
    groups = repeat_groups(["again"] * 400 + [str(n) for n in range(600)])
    first, second, other = (hold_out(groups, labels, 0.2, seed) for seed in (0, 0, 1))
    assert Counter(labels[first]) == {"a": 180, "b": 20, "c": 1}
    assert (first == second).all() and (first != other).any()


@pytest.mark.parametrize("pair", [("007", "7"), (3, -1), (True, False)])
def test_labels_come_back_as_given(pair):
    labels = list(pair) * 20
    labels[:20] = labels[:20][::-1]  # so that there are mistakes
    mistakes = compare(iter(TEXTS), pd.Series(labels, index=range(40, 0, -1)), "bow").mistakes()
    found = mistakes["label"].tolist() + mistakes["predicted"].tolist()
    assert set(found) == set(pair) and {type(label) for label in found} == {type(pair[0])}


def test_estimators_are_cloned_and_need_no_probabilities_or_pickle():
    svm = make_pipeline(CountVectorizer(analyzer=lambda text: text.split()[1:]), LinearSVC())
    mine = TextClassifier("bow")
    results = compare(TEXTS, LABELS, {"svm": svm, "mine": mine})
    assert not hasattr(mine, "classes_") and results.best == "mine"
    assert np.isnan(results.loc["svm", "megabytes"])
    assert results.mistakes("svm")["confidence"].ge(0).all() and len(results.mistakes("svm"))
    assert "No mistakes" in results.explain_mistakes().html


@pytest.mark.parametrize(
    ("texts", "labels", "options", "message"),
    [
        (TEXTS, ["pos"] * 40, {}, "only one class"),
        ([], [], {}, "no rows"),
        (["a", "A", "b"], [0, 0, 1], {}, "too few different texts"),
        (TEXTS, LABELS[1:], {}, "40 texts but 39 labels"),
        (TEXTS, [*LABELS[1:], None], {}, "missing value"),
        (TEXTS, LABELS, {"models": ["bow", "ngrams"]}, "Did you mean 'ngram'"),
        (TEXTS, LABELS, {"models": [TextClassifier]}, "Give one of"),
        (TEXTS, LABELS, {"models": [bayes(), bayes()]}, "Two rows"),
        (TEXTS, LABELS, {"models": []}, "models is empty"),
        (TEXTS, LABELS, {"test_size": 20}, "test_size must be"),
    ],
)
def test_bad_input_gets_a_clear_error(texts, labels, options, message):
    with pytest.raises(ValueError, match=message):
        compare(texts, labels, **options)


def test_markup_is_shown_as_typed():
    labels = ["<script>"] * 20 + ["$x^$"] * 20
    results = compare(TEXTS, labels, {"<b>$x^$": "bow"})
    html = results.plot().html + results.explain_mistakes().html
    assert "&lt;script&gt;" in html and "<script>" not in html and "<b>" not in html


def test_a_model_that_ignores_a_rare_class_is_not_crowned():
    train = load_corpus("rotten_tomatoes", "train")
    rows = train[(train["label"] == "neg") | (train.index % 30 == 0)]
    results = compare(rows["text"], rows["label"])
    assert results.measure == "macro_f1" and results.best == results.index[-1]
    assert results.models[results.best].class_weight == "balanced"
    assert results.loc[results.best, "accuracy"] < results.loc["ngram", "accuracy"]
    assert results.plot()._repr_html_()
    own = {"plain": "ngram", "keen": TextClassifier(class_weight="balanced")}
    results = compare(rows["text"], rows["label"], own)
    assert results.best == "keen" and len(results) == 3


@pytest.mark.parametrize("seed", range(2))
def test_the_swap_test_is_scipys_permutation_test(seed):
    random, classes = np.random.default_rng(seed), np.arange(3)
    labels = np.r_[classes, random.choice(3, 37, p=[0.7, 0.2, 0.1])]
    first, second = labels.copy(), labels.copy()
    first[:3], second[2:9] = random.integers(3, size=3), random.integers(3, size=7)

    def gap(one, other):
        one, other = (np.r_[answers, labels[9:]] for answers in (one, other))
        return f1_score(labels, one, average="macro") - f1_score(labels, other, average="macro")

    pair = first[:9], second[:9]
    exact = permutation_test(pair, gap, permutation_type="samples", vectorized=False).pvalue
    ours = swap_test(*(marks(each.tolist(), classes) for each in (first, second, labels)))
    assert ours == pytest.approx(exact, abs=0.04)
