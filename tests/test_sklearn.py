"""Every estimator against scikit-learn's own checks, and inside its tools."""

import inspect

import numpy as np
import pytest
from sklearn import config_context
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import estimator_checks as checks

import textnb

ESTIMATORS = [
    textnb.LanguageModel,
    textnb.NgramVectorizer,
    textnb.SentencePicker,
    textnb.TextClassifier,
    textnb.Translator,
    textnb.Word2Vec,
]
TEXTS = [f"a {word} {thing}" for thing in "abcdefghijkl" for word in ("good", "bad")]
LABELS = ["pos", "neg"] * 12


@pytest.mark.parametrize("estimator", ESTIMATORS)
@pytest.mark.parametrize(
    "check",
    [
        checks.check_do_not_raise_errors_in_init_or_set_params,
        checks.check_estimator_cloneable,
        checks.check_estimator_repr,
        checks.check_estimator_tags_renamed,
        checks.check_get_params_invariance,
        checks.check_mixin_order,
        checks.check_no_attributes_set_in_init,
        checks.check_parameters_default_constructible,
        checks.check_set_params,
        checks.check_valid_tag_types,
    ],
)
def test_the_checks_that_need_no_data(estimator, check):
    check(estimator.__name__, estimator())


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_texts_and_labels_are_not_taken_for_metadata(estimator):
    routing = estimator().get_metadata_routing()
    for method in ("fit", "fit_transform", "predict", "predict_proba", "score", "transform"):
        data = {"texts", "labels", "sources", "targets", "references"}
        assert data.isdisjoint(getattr(routing, method).requests)
    assert list(inspect.signature(estimator.fit).parameters)[:3] == ["self", "X", "y"]


def test_arguments_go_by_scikit_learns_names_and_by_their_own():
    theirs = textnb.TextClassifier().fit(X=TEXTS, y=LABELS)
    ours = textnb.TextClassifier().fit(texts=TEXTS, labels=LABELS)
    assert (theirs.predict_proba(X=TEXTS) == ours.predict_proba(texts=TEXTS)).all()
    assert theirs.score(TEXTS, y=LABELS) == ours.score(texts=TEXTS, labels=LABELS) == 1
    assert textnb.NgramVectorizer().fit(X=TEXTS).transform(X=TEXTS).shape[0] == len(TEXTS)
    assert textnb.LanguageModel().fit(X=TEXTS, y=None).score(X=TEXTS) < 0
    with pytest.raises(TypeError, match="X is another name for texts"):
        ours.predict(X=TEXTS, texts=TEXTS)


def test_sample_weights_are_routed_to_score():
    labels, weights = ["neg", *LABELS[1:]], np.r_[0, np.ones(len(TEXTS) - 1)]  # the first is wrong
    with config_context(enable_metadata_routing=True):
        classifier = textnb.TextClassifier().set_score_request(sample_weight=True)
        routed = {"cv": 2, "params": {"sample_weight": weights}}
        with pytest.warns(UserWarning, match="set_fit_request"):  # and fit is not given them
            found = cross_validate(classifier, TEXTS, labels, **routed)
    assert found["test_score"][0] == 1
    assert cross_val_score(textnb.TextClassifier(), TEXTS, labels, cv=2)[0] < 1


def spelled(X):
    return [" ".join(f"c{i}v{round(abs(x))}" for i, x in enumerate(row)) for row in np.asarray(X)]


class ClassifierOfRows(textnb.TextClassifier):
    """The other checks pass rows of numbers, so these two spell each row out as a text."""

    def fit(self, X, y):
        return super().fit(spelled(X), y)

    def _logits(self, X):
        return super()._logits(spelled(X))


class VectorizerOfRows(textnb.NgramVectorizer, auto_wrap_output_keys=None):
    def fit_transform(self, X, y=None):
        return super().fit_transform(spelled(X))

    def transform(self, X):
        return super().transform(spelled(X))


@pytest.mark.parametrize(
    "estimator",
    [VectorizerOfRows(), ClassifierOfRows(), ClassifierOfRows("cnn", dim=4, epochs=1)],
    ids=repr,
)
@pytest.mark.parametrize(
    "check",
    [
        checks.check_dict_unchanged,
        checks.check_dont_overwrite_parameters,
        checks.check_estimators_fit_returns_self,
        checks.check_estimators_overwrite_params,
        checks.check_estimators_pickle,
        checks.check_estimators_unfitted,
        checks.check_fit_check_is_fitted,
        checks.check_fit_idempotent,
    ],
)
def test_the_checks_that_need_data(estimator, check):
    check(type(estimator).__name__, estimator)


def test_a_grid_search_on_two_processes_takes_every_kind_of_step():
    pipeline = make_pipeline(FunctionTransformer(), textnb.TextClassifier())
    grid = [
        {"textclassifier__model": ["bow", "ngram"]},
        {"textclassifier": [textnb.TextClassifier("lstm", dim=8, epochs=60, learning_rate=0.03)]},
        {
            "functiontransformer": [textnb.NgramVectorizer()],
            "textclassifier": [LogisticRegression()],
        },
    ]
    search = GridSearchCV(pipeline, grid, cv=2, n_jobs=2, error_score="raise").fit(TEXTS, LABELS)
    assert search.cv_results_["mean_test_score"].min() > 0.9


@pytest.mark.filterwarnings("ignore:.*did not stop")
def test_language_models_and_translators_can_be_cross_validated():
    assert (cross_val_score(textnb.LanguageModel(), TEXTS, cv=2, error_score="raise") < 0).all()
    translator = textnb.Translator(dim=8, layers=1, epochs=1)
    scores = cross_val_score(translator, TEXTS, TEXTS, cv=2, error_score="raise")
    assert ((scores >= 0) & (scores <= 100)).all()
