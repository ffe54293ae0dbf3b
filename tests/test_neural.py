"""The neural classifiers, through `TextClassifier`, and the layers that the lessons write."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial

import numpy as np
import pytest
import torch
from sklearn.base import clone
from torch import nn

import textnb
from textnb.classify import neural
from textnb.classify.calibration import calibration_error
from textnb.classify.network import NetworkClassifier
from textnb.classify.neural import PIECE
from textnb.classify.windows import MAX_TOKENS
from textnb.models.convnet import ConvNet
from textnb.models.lstm import LSTM
from textnb.models.rnn import RNN, RecurrentClassifier, last_state
from textnb.training import pad, seeded

each_model = pytest.mark.parametrize("model", ["cnn", "rnn", "lstm", "transformer"])
FILLER = "the a film plot cast was is and of it this story".split()
CUES = {"neg": "awful", "mixed": "uneven", "pos": "superb"}


def reviews(size, seed):
    """Filler with one word that gives the label away, sorted by label."""
    rng, labels = np.random.default_rng(seed), sorted(list(CUES) * (size // 3))
    texts = [[CUES[label], *rng.choice(FILLER, rng.integers(2, 12))] for label in labels]
    return [" ".join(rng.permutation(text)) for text in texts], labels


def new(model, **settings):
    return textnb.TextClassifier(model, **{"dim": 16, "epochs": 10} | settings)


@cache
def fitted(model):
    return new(model).fit(*reviews(300, seed=0))


@each_model
def test_rows_sorted_by_label_are_learned(model):
    assert fitted(model).score(*reviews(90, seed=1)) > 0.95


@pytest.mark.parametrize("model", ["cnn", "lstm"])
def test_the_pace_for_plenty_learns_and_leaves_an_ordinary_network(model, monkeypatch, tmp_path):
    monkeypatch.setattr(neural, "_is_plenty", lambda scan, n_classes: True)
    (texts, labels), (unseen, truth) = reviews(300, seed=0), reviews(90, seed=1)
    nudged = new(model).fit([*texts, ""], [*labels, "neg"])
    assert nudged.score(unseen, truth) > 0.95
    assert not nudged.backend_.network_.embedding._forward_hooks
    nudged.save(tmp_path)
    assert np.array_equal(textnb.load(tmp_path).predict_proba(unseen), nudged.predict_proba(unseen))


@each_model
def test_a_text_gets_one_prediction_alone_and_beside_a_much_longer_one(model):
    texts = ["superb", "", "the plot was uneven " * 70]
    alone = [fitted(model).predict_proba([text])[0] for text in texts]
    together = fitted(model).predict_proba([*texts, "this film is awful " * 500])
    np.testing.assert_allclose(together[:3], alone, atol=1e-5)


@each_model
@pytest.mark.parametrize("text", ["", " ", "superb", "zebra quagga", "मुझे यह फ़िल्म पसंद है"])
def test_empty_short_and_unknown_texts_get_probabilities_and_explanations(model, text):
    assert fitted(model).predict_proba([text]).sum() == pytest.approx(1)
    explanation = fitted(model).explain(text)
    assert explanation.tokens == textnb.words(text) and np.isfinite(explanation.weights).all()


@each_model
@pytest.mark.parametrize("texts", [["", ""], ["yes", "no"], ["", "a a a b b b"]])
def test_fitting_on_next_to_nothing_gives_finite_probabilities(model, texts):
    assert np.isfinite(new(model, epochs=2).fit(texts, [0, 1]).predict_proba(texts)).all()


@each_model
def test_the_end_of_a_long_text_counts(model):
    start = "the film " * PIECE
    bad, good = fitted(model).predict_proba([start + "awful it " * 40, start + "superb it " * 40])
    assert good[2] / good[0] > 1.02 * bad[2] / bad[0]


@pytest.mark.parametrize("model", ["cnn", "transformer"])
def test_a_huge_text_is_all_trained_on_in_batches_of_bounded_size(model):
    shapes = []

    def record(module, inputs):
        if isinstance(module, nn.Embedding) and inputs[0].ndim == 2:
            shapes.append(inputs[0].shape)

    texts = ["the plot " * 20_000 + "awful " * 5_000, "the plot " * 20_000 + "superb " * 5_000]
    with nn.modules.module.register_module_forward_pre_hook(record):
        classifier = new(model, epochs=8, embeddings="random").fit(texts, ["neg", "pos"])
        assert sum(shape.numel() for shape in shapes) >= 8 * 90_000
        bad, good = classifier.predict_proba(texts)[:, 1]
    assert good > bad
    assert max(shape.numel() for shape in shapes) <= 1.05 * MAX_TOKENS


@each_model
def test_the_same_seed_gives_the_same_model_and_global_state_is_left_alone(model):
    texts, labels = reviews(60, seed=0)
    before = torch.get_rng_state()
    first, again, other = (
        new(model, epochs=1, random_state=seed).fit(texts, labels).predict_proba(texts)
        for seed in (1, 1, 2)
    )
    assert torch.equal(torch.get_rng_state(), before)
    np.testing.assert_allclose(first, again, atol=1e-6)
    assert not np.allclose(first, other, atol=1e-3)


@each_model
def test_a_pickled_model_predicts_the_same(model):
    texts, _ = reviews(9, seed=2)
    restored = pickle.loads(pickle.dumps(fitted(model)))
    np.testing.assert_array_equal(restored.predict_proba(texts), fitted(model).predict_proba(texts))


@each_model
def test_explain_finds_the_cue_and_adds_up_to_the_verdict(model):
    text = "the plot was superb and the cast"
    explanation = fitted(model).explain(text)
    assert explanation.label == "pos" and explanation.top(1)[0][0] == "superb"
    logs = np.log(fitted(model).predict_proba([text, "zebra " * 7]))
    real, blank = logs[:, 2] - logs[:, :2].mean(axis=1)
    assert sum(explanation.weights) == pytest.approx(real - blank, rel=0.1)


@each_model
def test_threads_share_a_model_that_is_explaining(model):
    classifier, texts = fitted(model), ["the plot was superb", "it is awful", "uneven"]
    calls = [lambda: classifier.predict_proba(texts)]
    calls += [lambda text=text: classifier.explain(text).weights for text in texts]
    expected = [call() for call in calls]
    with ThreadPoolExecutor(4) as pool:
        for got, right in zip(pool.map(lambda call: call(), calls * 20), expected * 20):
            np.testing.assert_allclose(got, right, atol=1e-5)


def error_on_reviews(classifier, size, copies=1):
    train, valid = (textnb.load_corpus("rotten_tomatoes", split) for split in ("train", "valid"))
    classifier.fit(*(train[column].tolist()[:size] * copies for column in ("text", "label")))
    y = (valid["label"] == "pos").to_numpy(int)
    return calibration_error(classifier.predict_proba(valid["text"]), y)


@pytest.mark.parametrize(("size", "copies"), [(200, 1), (300, 3), (4_500, 1)])
def test_probabilities_come_true(size, copies):
    assert error_on_reviews(new("cnn", epochs=5, embeddings="random"), size, copies) < 0.07


def test_a_network_of_ones_own_is_calibrated_on_request():
    plain, calibrated = (NetworkClassifier(ConvNet, epochs=8, calibrate=c) for c in (False, True))
    assert error_on_reviews(calibrated, 800) < 0.07 < error_on_reviews(plain, 800)
    own = plain.network_(*plain.encode(["so good"])).softmax(dim=1).detach()
    np.testing.assert_allclose(plain.predict_proba(["so good"]), own, atol=1e-6)


def test_an_easy_task_keeps_its_confidence():
    assert fitted("cnn").predict_proba(reviews(90, seed=1)[0]).max(axis=1).mean() > 0.93


def test_the_texts_that_a_large_corpus_holds_back_are_trained_on_too(monkeypatch):
    monkeypatch.setattr(neural, "LARGE", 50)
    monkeypatch.setattr(neural, "HELD_OUT", 10)
    seen = set()

    class Watched(ConvNet):
        def forward(self, ids, mask):
            seen.update(ids.flatten().tolist() * self.training)
            return super().forward(ids, mask)

    texts = [f"w{n} w{n}" for n in range(100)]
    classifier = NetworkClassifier(Watched, calibrate=True).fit(texts, [0, 1] * 50)
    assert len(seen) == 100 and classifier.backend_.temperature_ != 1


@pytest.mark.parametrize("steps", [2, 25])  # in the network's own training, and in a trial's
def test_an_interrupt_propagates_and_the_earlier_fit_survives(steps, monkeypatch):
    texts, labels = reviews(60, seed=0)
    classifier = new("cnn").fit(texts, labels)
    before, left, loss = classifier.predict_proba(texts), iter(range(steps)), neural.pooled_loss

    def interrupted(*batch):
        if next(left, None) is None:
            raise KeyboardInterrupt
        return loss(*batch)

    monkeypatch.setattr(neural, "pooled_loss", interrupted)
    with pytest.raises(KeyboardInterrupt):
        classifier.fit(texts, [0, 1] * 30)
    assert classifier.classes_.tolist() == sorted(CUES)
    np.testing.assert_array_equal(classifier.predict_proba(texts), before)
    with pytest.raises(KeyboardInterrupt):
        textnb.compare(texts, labels, [classifier, "bow"])


def test_given_vectors_carry_over_to_words_that_no_training_text_has():
    words = [*FILLER, *CUES.values()]
    table = np.random.default_rng(0).normal(size=(len(words), 16))
    vectors = textnb.WordVectors([*words, "dire", "patchy", "splendid"], [*table, *table[-3:]])
    classifier = new("cnn", dim=None, embeddings=vectors).fit(*reviews(300, seed=0))
    unseen = [f"the film was {word}" for word in ("dire", "patchy", "splendid")]
    assert classifier.predict(unseen).tolist() == list(CUES)


@pytest.mark.parametrize(
    "settings, message",
    [
        ({"epochs": 0}, "epochs must be"),
        ({"dim": 20_000}, "dim=20000 would take .* the limit is 4 GB"),
        ({"dim": np.int32(50_000)}, "the limit is 4 GB"),
        ({"batch_size": 2.5}, "batch_size must be"),
        ({"learning_rate": -1}, "learning_rate must be"),
        ({"embeddings": "glove"}, "'word2vec', 'random' or a WordVectors"),
        ({"embeddings": np.zeros((3, 16))}, "'word2vec', 'random' or a WordVectors"),
        ({"embeddings": textnb.WordVectors(["a"], [[1, 2]])}, "dim is 16.* 2 wide"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        new("cnn", **settings).fit(["a", "b"], [0, 1])


def test_a_network_of_ones_own_is_the_one_that_is_trained():
    classifier = clone(NetworkClassifier(partial(ConvNet, filters=7), dim=5, epochs=10))
    assert classifier.fit(*reviews(300, seed=0)).score(*reviews(90, seed=1)) > 0.9
    assert classifier.network_.convolution.weight.shape == (7, 5, 3)
    with pytest.raises(TypeError, match=r"not ConvNet\(...\)"):
        NetworkClassifier(ConvNet(9, 2)).fit(["a", "b"], [0, 1])
    with pytest.raises(ValueError, match=r"nn.Embedding\(V, d\)"):
        NetworkClassifier(lambda V, C, d: ConvNet(V, C, d + 1)).fit(["a", "b"], [0, 1])


@pytest.mark.parametrize(
    "build",
    [ConvNet, RecurrentClassifier, partial(RecurrentClassifier, layer=LSTM, pool=last_state)],
)
def test_what_fills_the_padding_changes_no_logit(build):
    with seeded(0):
        network = build(20, 3)
    rows = [[], [5], [6, 7, 8, 9, 10]]
    ids, mask = pad(rows)
    alone = torch.cat([network(*pad([row])) for row in rows])
    torch.testing.assert_close(network(ids.masked_fill(~mask, 13), mask), alone)


@pytest.mark.parametrize("ours, theirs", [(RNN, nn.RNN), (LSTM, nn.LSTM)])
def test_the_lessons_cells_equal_torchs_in_outputs_and_gradients(ours, theirs):
    with seeded(0):
        ours, theirs = ours(5, 7).double(), theirs(5, 7, batch_first=True).double()
        z = torch.randn(3, 30, 5, dtype=torch.float64, requires_grad=True)
    W, U, b, second_b = theirs.parameters()
    ours.load_state_dict({"W.weight": W, "W.bias": b + second_b, "U.weight": U})
    got, expected = ours(z)[0], theirs(z)[0]
    torch.testing.assert_close(got, expected)
    torch.testing.assert_close(
        torch.autograd.grad(got.sin().sum(), [z, *ours.parameters()]),
        torch.autograd.grad(expected.sin().sum(), [z, W, b, U]),
    )
