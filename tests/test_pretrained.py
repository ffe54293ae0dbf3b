"""The loader and `TextClassifier(name)`, on tiny Hugging Face models with random weights."""

import json
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import textnb
from textnb import TextClassifier, load_corpus
from textnb.classify.calibration import calibration_error
from textnb.hub.loading import load_pretrained
from textnb.training import seeded
from tools.samples import bert_tokenizer

TOKENS = ["[UNK]", "[PAD]", "[CLS]", "[SEP]", "[MASK]", "good", "bad", "a", "film", "##s", "odd"]
SMALL = {"vocab_size": len(TOKENS), "max_position_embeddings": 16, "initializer_range": 0.1}
BERT = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "pad_token_id": 1}
CONFIGS = {
    "bert": transformers.BertConfig(intermediate_size=32, **BERT, **SMALL),
    "roberta": transformers.RobertaConfig(intermediate_size=32, **BERT, **SMALL),
    "distilbert": transformers.DistilBertConfig(hidden_dim=32, **BERT, **SMALL),
    "t5": transformers.T5Config(
        vocab_size=len(TOKENS), d_model=32, d_ff=32, num_layers=1, num_heads=2
    ),
}
TEXTS = ["good", "bad", "a good film", "a bad film", "good films", "bad films", "a good", "a bad"]
LABELS = ["pos", "neg"] * 4


def save(folder, design="bert", **options):
    tokenizer = bert_tokenizer(TOKENS)
    tokenizer.backend_tokenizer.enable_truncation(8)  # as some published tokenizers have it
    tokenizer.save_pretrained(folder)
    with seeded(0):
        transformers.AutoModel.from_config(CONFIGS[design]).save_pretrained(folder, **options)
    return folder


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    return save(tmp_path_factory.mktemp("bert"))


@pytest.fixture(scope="module", params=CONFIGS)
def fitted(request, tmp_path_factory):
    folder = save(tmp_path_factory.mktemp(request.param), request.param)
    return TextClassifier(str(folder), C=1).fit(TEXTS, LABELS)


def test_a_pickled_checkpoint_is_refused(tmp_path):
    weights = save(tmp_path) / "model.safetensors"
    torch.save(load_file(weights), tmp_path / "pytorch_model.bin")
    weights.unlink()
    with pytest.raises(FileNotFoundError, match="safetensors alone"):
        load_pretrained(tmp_path)


def test_a_models_own_code_is_refused_and_not_run(tmp_path):
    config, trace = save(tmp_path) / "config.json", tmp_path / "ran"
    own = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config", "AutoModel": "own.Model"}}
    config.write_text(json.dumps(json.loads(config.read_bytes()) | own), encoding="utf-8")
    (tmp_path / "own.py").write_text(f"open({str(trace)!r}, 'w').close()", encoding="utf-8")
    with pytest.raises(ValueError, match="code of its own, which textnb never runs"):
        load_pretrained(tmp_path)
    assert not trace.exists()


def test_a_missing_model_is_named_with_the_cure(tmp_path):
    with pytest.raises(FileNotFoundError, match="'some/model' is not on this machine.*hf download"):
        TextClassifier("some/model").fit(TEXTS, LABELS)
    with pytest.raises(FileNotFoundError, match="no folder .*absent"):
        TextClassifier(tmp_path / "absent").fit(TEXTS, LABELS)
    (save(tmp_path) / "tokenizer.json").unlink()
    (tmp_path / "vocab.txt").unlink(missing_ok=True)  # which transformers 4 writes too
    with pytest.raises(FileNotFoundError, match="has no tokenizer.json"):
        load_pretrained(tmp_path)


def test_weights_that_are_missing_or_damaged_are_not_made_up(tmp_path):
    path = save(tmp_path) / "model.safetensors"
    kept = {name: w.clone() for name, w in load_file(path).items() if "pooler" not in name}
    save_file(kept, path)
    load_pretrained(tmp_path)
    with pytest.raises(ValueError, match="lacks .* weights that BertForMaskedLM needs"):
        load_pretrained(tmp_path, "AutoModelForMaskedLM")
    path.write_bytes(path.read_bytes()[:1000])
    with pytest.raises(ValueError, match="damaged"):
        load_pretrained(tmp_path)


def test_a_checkpoint_in_parts_loads_whole(bert, tmp_path):
    parts, _ = load_pretrained(save(tmp_path, max_shard_size="10KB"))
    assert not (tmp_path / "model.safetensors").exists()
    torch.testing.assert_close(parts.state_dict(), load_file(bert / "model.safetensors"))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"model": "lsmt"}, "Did you mean 'lstm'"),
        ({"model": "n-gram"}, "Did you mean 'ngram'"),
        ({"model": "bert"}, "Hugging Face"),
        ({"model": None}, "Choose one of"),
        ({"model": "lstm", "fine_tune": True}, "does not take the setting fine_tune"),
        ({"model": "some/model", "dim": 8}, "does not take the setting dim"),
        ({"model": "some/model", "fine_tune": "no"}, "fine_tune must be"),
        ({"model": "some/model", "epochs": 0}, "epochs must be"),
        ({"model": "some/model", "epochs": 1, "fine_tune": False}, "settings of fine-tuning"),
    ],
)
def test_a_mistake_is_reported_before_any_model_is_looked_for(settings, message):
    with pytest.raises(ValueError, match=message):
        TextClassifier(**settings).fit(TEXTS, LABELS)


@pytest.mark.parametrize("labels", [LABELS, [0, 1, 2, 0, 1, 2, 0, 1]])
def test_frozen_is_logistic_regression_on_the_mean_state(bert, labels):
    encoder = transformers.AutoModel.from_pretrained(bert)
    tokenizer = transformers.AutoTokenizer.from_pretrained(bert)
    with torch.no_grad():
        f = torch.cat([encoder(**tokenizer(t, return_tensors="pt"))[0].mean(1) for t in TEXTS])
    oracle = make_pipeline(StandardScaler(), LogisticRegression(C=0.1)).fit(f.numpy(), labels)
    ours = TextClassifier(bert, C=0.1).fit(TEXTS, labels)
    ours.backend_.temperature_ = 1.0
    np.testing.assert_allclose(ours.predict_proba(TEXTS), oracle.predict_proba(f), atol=2e-3)


def test_a_text_scores_the_same_alone_and_in_any_company(fitted):
    texts = ["a bad film " * 300, "", "good", "猫 \ud83d", "[SEP] bad", "a film"]
    together = fitted.predict_proba(texts)
    assert np.isfinite(together).all() and fitted.predict(TEXTS).tolist() == LABELS
    np.testing.assert_allclose(together, [fitted.predict_proba([t])[0] for t in texts], atol=1e-4)


def test_all_of_a_long_text_counts(fitted):
    size = fitted.backend_.window_
    first, last = "good " * size, "bad " * size
    parts, whole = fitted.backend_.scores([first, last]), fitted.backend_.scores([first + 2 * last])
    np.testing.assert_allclose(whole[0], (parts[0] + 2 * parts[1]) / 3, atol=1e-4)


def test_a_typed_special_token_is_plain_text(fitted):
    np.testing.assert_allclose(*fitted.predict_proba(["good [MASK]", "good [ mask ]"]), atol=1e-5)


def test_an_explanation_has_the_words_as_typed(fitted):
    assert fitted.explain("Good FILMS").tokens == ["Good", "FILMS"]
    assert len(fitted.explain("a bad film " * 100)) == 300 and len(fitted.explain(" ")) == 0
    good, bad = (dict(fitted.explain(f"a {word} film", "pos"))[word] for word in ("good", "bad"))
    assert good > bad


def test_the_weights_add_up_to_the_change_from_a_masked_text(bert):
    classifier = TextClassifier(bert, C=1).fit(TEXTS, LABELS)
    classifier.backend_.temperature_ = 1.0
    ids = torch.tensor([[2, 7, 5, 8, 9, 3], [2, 7, 6, 8, 9, 3], [2, 4, 4, 4, 4, 3]])
    good, bad, blank = classifier.backend_.network_(ids, ids > 0).diff().flatten().tolist()
    sums = [sum(classifier.explain(t, "pos").weights) for t in ("a good films", "a bad films")]
    assert good - bad > 1 and sums == pytest.approx([good - blank, bad - blank], abs=0.1)


def test_it_clones_and_pickles(fitted):
    expected = fitted.predict_proba(TEXTS)
    for copy in (pickle.loads(pickle.dumps(fitted)), clone(fitted).fit(TEXTS, LABELS)):
        np.testing.assert_allclose(copy.predict_proba(TEXTS), expected, atol=1e-6)
        assert copy.explain("good").weights == pytest.approx(fitted.explain("good").weights)


def test_fine_tuning_learns_what_a_frozen_head_cannot_and_repeats(bert):
    texts = ["good film", "bad film", "good odd", "bad odd", "good film " * 12] * 4
    labels = [1, 0, 0, 1, 1] * 4  # "odd" turns the label round
    state, stored = torch.get_rng_state(), (bert / "model.safetensors").read_bytes()
    frozen = TextClassifier(bert).fit(texts, labels)
    tuned = TextClassifier(bert, epochs=60, learning_rate=0.01, progress=False).fit(texts, labels)
    assert frozen.backend_.history_ is None
    assert frozen.predict_proba(texts)[range(20), labels].min() < 0.6
    assert tuned.predict_proba(texts)[range(20), labels].min() > 0.8
    again = clone(tuned).fit(texts, labels)
    np.testing.assert_allclose(again.predict_proba(texts), tuned.predict_proba(texts), atol=1e-6)
    assert torch.equal(state, torch.get_rng_state())
    assert stored == (bert / "model.safetensors").read_bytes()


@pytest.mark.parametrize(
    ("mode", "pool"),
    [
        ("cls_token", lambda h: h[:, 0]),
        ("lasttoken", lambda h: h[:, -1]),
        ("max_tokens", lambda h: h.amax(1)),
    ],
)
def test_the_published_prefix_and_pooling_are_used(tmp_path, mode, pool):
    (save(tmp_path) / "1_Pooling").mkdir()
    (tmp_path / "1_Pooling" / "config.json").write_text(json.dumps({f"pooling_mode_{mode}": True}))
    prompts = {"prompts": {"query": "film ", "classification": "odd "}}
    (tmp_path / "config_sentence_transformers.json").write_text(json.dumps(prompts))
    encoder, tokenizer = load_pretrained(tmp_path)
    f = torch.cat([pool(encoder(**tokenizer(f"odd {t}", return_tensors="pt"))[0]) for t in TEXTS])
    classifier = TextClassifier(tmp_path).fit(TEXTS, LABELS)
    backend = classifier.backend_
    expected = backend.head_(f).detach()
    np.testing.assert_allclose(backend.scores(TEXTS) * backend.temperature_, expected, atol=1e-4)
    assert classifier.explain("a good film " * 9).tokens == ["a", "good", "film"] * 9


@pytest.mark.parametrize("settings", [{}, {"epochs": 1, "progress": False}])
def test_probabilities_mean_what_they_say(bert, settings):
    rng = np.random.default_rng(0)
    texts = [" ".join(rng.choice(["good", "bad", "a", "film"], 9)) for _ in range(2500)]
    y = np.array([text.count("good") + rng.normal() > text.count("bad") for text in texts], int)
    classifier = TextClassifier(bert, C=1e-4, **settings).fit(texts[:500], y[:500])
    assert classifier.score(texts[500:], y[500:]) > 0.7
    assert calibration_error(classifier.predict_proba(texts[500:]), y[500:]) < 0.07


def test_threads_can_share_a_classifier(bert):
    classifier = TextClassifier(bert, C=1).fit(TEXTS, LABELS)
    calls = [
        lambda: classifier.explain("a good film").weights,
        lambda: classifier.predict_proba(TEXTS),
    ]
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda call: call(), calls * 20))
    for result, expected in zip(found, [call() for call in calls] * 20):
        np.testing.assert_allclose(result, expected, atol=1e-5)


@pytest.mark.needs("distilroberta")
def test_a_real_encoder_learns_from_few_labels():
    few = load_corpus("rotten_tomatoes", "train").head(48)
    classifier = TextClassifier("distilbert/distilroberta-base").fit(few["text"], few["label"])
    texts = ["a warm , wonderful and moving film .", "the plot is just too stupid and boring ."]
    assert classifier.predict(texts).tolist() == ["pos", "neg"]
    assert classifier.explain("An unwatchable café 🙂").tokens == [
        "An",
        "unwatchable",
        "café",
        "🙂",
    ]


@pytest.mark.parametrize("settings", [{}, {"epochs": 2, "learning_rate": 1e-3}])
def test_several_labels_a_text(bert, settings, tmp_path):
    words = ["good", "odd", "film", "a", "bad"]
    picks = [[w for i, w in enumerate(words) if n >> i & 1] for n in range(1, 32)]
    texts = [" ".join(order) for each in picks for order in (each, each[::-1], each * 2)]
    labels = [[word for word in words[:2] if word in text] for text in texts]
    classifier = TextClassifier(bert, C=10, **settings).fit(texts, labels)
    assert classifier.score(texts, labels) > 0.9
    for word in words[:2]:
        assert max(classifier.explain("a good odd film", word), key=lambda p: p[1])[0] == word
    classifier.save(tmp_path / "saved")
    assert textnb.load(tmp_path / "saved").predict(texts) == classifier.predict(texts)


def test_a_label_that_every_text_has(bert):
    labels = [["all", label] for label in LABELS]
    assert TextClassifier(bert, C=10).fit(TEXTS, labels).predict(TEXTS) == labels


@pytest.mark.parametrize("settings", [{}, {"epochs": 1}])
def test_the_heavier_texts_win_an_argument(bert, settings):
    for weights, expected in [((9, 1), LABELS), ((1, 9), LABELS[::-1])]:
        classifier = TextClassifier(bert, C=1, **settings)
        classifier.fit(TEXTS * 2, LABELS + LABELS[::-1], np.repeat(weights, len(TEXTS)))
        assert classifier.predict(TEXTS).tolist() == expected
