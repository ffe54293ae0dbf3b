"""TextClassifier("ngram") and ("bow"), and their parts."""

import subprocess
import sys

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.feature_extraction.text import TfidfTransformer, TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from textnb import NgramVectorizer, TextClassifier, load_corpus
from textnb.classify import linear
from textnb.classify.calibration import Evidence, calibration_error, fit_temperature, held_out_folds
from textnb.classify.linear import fit_svm
from textnb.kernels.svm import BIAS
from textnb.models.bag import inverse_document_frequency, weigh
from textnb.models.naive_bayes import naive_bayes_weights
from textnb.teaching.scores import A, B


def splits(name):
    return load_corpus(name, "train"), load_corpus(name, "valid")


def fit(rows, *model, **settings):
    return TextClassifier(*model, **settings).fit(rows["text"], rows["label"])


def peer(rows):
    steps = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True), LinearSVC(C=0.5)
    return make_pipeline(*steps).fit(rows["text"], rows["label"])


@pytest.fixture(scope="module", params=["rotten_tomatoes", "manuals"])
def task(request):
    """Two classes, then five: a fitted classifier with its training and validation rows."""
    train, valid = splits(request.param)
    return fit(train), train, valid


def counts_and_classes(train):
    rows = train.head(500)
    counts = NgramVectorizer(dtype=np.float32).fit_transform(rows["text"])
    return counts, np.unique(rows["label"], return_inverse=True)[1]


def test_tf_idf_equals_scikit_learn(task):
    counts, _ = counts_and_classes(task[1])
    expected = TfidfTransformer(sublinear_tf=True).fit_transform(counts)
    assert abs(weigh(counts, inverse_document_frequency(counts)) - expected).max() < 1e-6


def test_naive_bayes_equals_scikit_learn(task):
    counts, y = counts_and_classes(task[1])
    totals = np.bincount(y, counts.sum(axis=1).A1)
    log_p = [  # each class is smoothed in proportion to its size
        MultinomialNB(alpha=2 * share).fit(counts, y).feature_log_prob_[c]
        for c, share in enumerate(totals / totals.sum())
    ]
    ours = softmax(naive_bayes_weights(counts, y, alpha=2), axis=1)
    assert np.allclose(ours, softmax(np.transpose(log_p), axis=1), atol=1e-3)


def test_svm_equals_scikit_learn(task):
    counts, y = counts_and_classes(task[1])
    features = TfidfTransformer().fit_transform(counts)
    weights, biases = fit_svm(features, y, np.ones(len(y)), C=0.7, seed=0, tolerance=1e-5)
    sizes = np.bincount(y)
    for c in range(1 if len(sizes) == 2 else len(sizes)):
        theirs = LinearSVC(C=0.7, intercept_scaling=BIAS, dual=False, tol=1e-8)
        theirs.fit(features, y == c, sample_weight=sizes.mean() / sizes[y])
        assert np.allclose(weights[:, c], theirs.coef_[0], atol=2e-3)
        assert biases[c] == pytest.approx(theirs.intercept_[0], abs=2e-3)


def test_as_accurate_as_tf_idf_with_an_svm(task):
    classifier, train, valid = task
    rows = valid["text"], valid["label"]
    assert classifier.score(*rows) >= peer(train).score(*rows) - 0.003


def test_probabilities_come_true(task):
    classifier, _, valid = task
    confidence = classifier.predict_proba(valid["text"]).max(axis=1)
    right = classifier.predict(valid["text"]) == valid["label"].to_numpy()
    for half in np.array_split(confidence.argsort(), 2):
        assert confidence[half].mean() == pytest.approx(right[half].mean(), abs=0.1)


@pytest.mark.parametrize("size", [200, 3_000])
@pytest.mark.parametrize("respell", [str, str.upper])
def test_repeated_rows_leave_the_probabilities_honest(size, respell):
    train, valid = splits("rotten_tomatoes")
    texts, labels = train["text"].tolist()[:size], train["label"].tolist()[:size]
    classifier = TextClassifier().fit([*texts, *map(respell, texts), *texts], labels * 3)
    y = (valid["label"] == "pos").to_numpy(int)
    assert calibration_error(classifier.predict_proba(valid["text"]), y) < 0.07


def test_a_hundred_labels_give_honest_probabilities():
    train, valid = splits("rotten_tomatoes")
    y = (valid["label"] == "pos").to_numpy(int)
    models = [fit(train.sample(100, random_state=seed)) for seed in range(10)]
    errors = [calibration_error(model.predict_proba(valid["text"]), y) for model in models]
    assert np.mean(errors) < 0.05


@pytest.mark.parametrize("seed", range(50))
def test_folds_keep_repeats_together_and_every_class_in_training(seed):
    generator = np.random.default_rng(seed)
    groups = np.r_[0:12, generator.integers(12, size=seed % 20)]
    y = np.unique(generator.integers(2 + seed % 6, size=len(groups)), return_inverse=True)[1]
    folds = held_out_folds(groups, y, seed, parts=2 + seed % 4)
    assert np.max(np.sum(folds, axis=0)) <= 1
    for held in folds:
        assert set(groups[held]).isdisjoint(groups[~held]) and set(y[~held]) == set(y)


def test_classes_that_a_fold_lacks_still_compete():
    generator = np.random.default_rng(0)
    logits = 3 * generator.normal(size=(400, 2_000))
    y = (logits + generator.gumbel(size=logits.shape)).argmax(axis=1)
    temperature = fit_temperature(Evidence(2 * logits, y, np.ones(400)))
    assert temperature == pytest.approx(2, rel=0.15)


def test_calibration_error_by_hand():
    probabilities = np.array([[0.95, 0.05], [0.0, 1.0], [0.35, 0.65], [0.65, 0.35]])
    expected = (abs(1 - 1.95) + abs(2 - 1.3)) / 4
    assert calibration_error(probabilities, np.array([0, 0, 1, 0])) == pytest.approx(expected)


def test_random_labels_give_no_confidence():
    train, valid = splits("rotten_tomatoes")
    noise = train.assign(label=np.random.default_rng(0).permutation(train["label"]))
    assert fit(noise).predict_proba(valid["text"]).max() < 0.65


def test_sorted_rows_are_as_good_as_shuffled(task):
    classifier, train, valid = task
    rows = valid["text"], valid["label"]
    in_order = fit(train.sort_values("label"))
    assert in_order.score(*rows) == pytest.approx(classifier.score(*rows), abs=0.02)


def test_a_seed_repeats_on_any_number_of_threads(task, monkeypatch):
    classifier, train, valid = task
    expected = classifier.predict_proba(valid["text"])
    for threads in [1, 3]:
        monkeypatch.setattr("textnb.kernels.threads.thread_count", lambda n=threads: n)
        assert (fit(train).predict_proba(valid["text"]) == expected).all()


def test_a_text_scores_the_same_alone_and_in_a_batch(task):
    classifier, _, valid = task
    text, long = valid["text"][0], " ".join(valid["text"])
    assert (classifier.predict_proba([long, text])[1] == classifier.predict_proba([text])[0]).all()


@pytest.mark.parametrize("text", ["", " ", "zqzq qqqq", "😀"])
def test_a_text_with_nothing_known(task, text):
    probabilities = task[0].predict_proba([text])
    assert np.isfinite(probabilities).all() and probabilities.sum() == pytest.approx(1)
    assert not any(task[0].explain(text).weights)


def test_an_explanation_adds_up_to_the_logit(task):
    classifier, _, valid = task
    text = f"{valid['text'][0]} zzzz {valid['text'][0]}"  # with repeats, and an unknown word
    with_text, without = np.log(classifier.predict_proba([text, ""]))
    logits = with_text - without
    for c, label in enumerate(classifier.classes_):
        lead = logits[c] - np.delete(logits, c).mean()
        assert sum(classifier.explain(text, label).weights) == pytest.approx(lead, abs=1e-3)


def test_only_ngrams_see_order():
    train, _ = splits("rotten_tomatoes")
    (bag_a, bag_b), (a, b) = (fit(train, model).predict_proba([A, B]) for model in ["bow", "ngram"])
    assert (bag_a == bag_b).all() and (a != b).all()


def test_a_small_class_is_found():
    train = load_corpus("imdb", "train").head(3_000)
    rows = train[(train["label"] == "neg") | (train.index % 8 == 0)]
    train, valid = rows.iloc[::2], rows.iloc[1::2]
    ours, theirs = fit(train).predict(valid["text"]), peer(train).predict(valid["text"])
    assert (ours == valid["label"]).mean() >= (theirs == valid["label"]).mean()
    f1, their_f1 = (f1_score(valid["label"], said, pos_label="pos") for said in (ours, theirs))
    assert f1 > their_f1 + 0.2


@pytest.mark.parametrize(
    ("frames", "good", "bad"),
    [
        (["这部电影很{}", "我觉得故事{}", "演员真{}啊", "音乐也{}"], "好看", "难看"),
        (
            ["この映画は{}です", "とても{}話だ", "音楽が{}", "最後まで{}ですね"],
            "面白い",
            "つまらない",
        ),
        (["หนังเรื่องนี้{}มาก", "เพลง{}จริง", "ตอนจบ{}", "เรื่องนี้{}ที่สุด"], "สนุก", "น่าเบื่อ"),
    ],
)
def test_scripts_without_spaces(frames, good, bad):
    texts = [frame.format(word) for frame in frames for word in (good, bad)]
    classifier = TextClassifier().fit(texts[:6], [True, False] * 3)
    assert classifier.predict(texts[6:]).tolist() == [True, False]


@pytest.mark.parametrize(
    ("texts", "labels"),
    [
        (["a", "b"], [0, 1]),
        (["a", "a x", "a y", "b"], [0, 0, 0, 1]),
        (["a", "a x", "b", "b y", "c", "d"], [0, 0, 1, 1, 2, 3]),
        (["a", "b", "c", "d"], [0, 0, 1, 1]),
        (["a", "a b", "", ""], [0, 0, 1, 1]),
    ],
)
def test_the_smallest_corpora_are_learned(texts, labels):
    assert TextClassifier().fit(texts, labels).predict(texts).tolist() == labels


def test_one_text_with_both_labels_is_a_toss_up():
    classifier = TextClassifier().fit(["same"] * 20, [0, 1] * 10)
    assert np.allclose(classifier.predict_proba(["same"]), 0.5, atol=0.1)


def test_a_large_model_sheds_its_rarest_ngrams(monkeypatch):
    def vocabulary(**settings):
        classifier = TextClassifier(**settings).fit(["a b c", "a b d"], [0, 1])
        return list(classifier.backend_.vectorizer_.vocabulary_)

    monkeypatch.setattr(linear, "MANY_WEIGHTS", 10)
    assert vocabulary() == ["a", "a b", "b", "c", "d"]
    monkeypatch.setattr(linear, "MAX_WEIGHTS", 6)
    assert vocabulary() == ["a", "a b", "b"]
    assert len(vocabulary(max_features=100)) == 7


def test_torch_is_never_loaded():
    script = (
        "import sys, textnb;"
        "textnb.TextClassifier().fit(['a', 'b'], [0, 1]).explain('a')._repr_html_();"
        "assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
