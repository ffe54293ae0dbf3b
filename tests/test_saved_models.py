"""What any release saved opens whole, and goes on opening as the code changes."""

import json
import subprocess
import sys
import warnings
from functools import partial
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone

import textnb
from textnb.classify.network import NetworkClassifier
from textnb.models.convnet import ConvNet
from textnb.models.gpt import GPT
from textnb.models.lstm import LSTM
from textnb.models.rnn import RecurrentClassifier, last_state
from textnb.models.transformer import TransformerClassifier
from textnb.storage.kinds import KINDS, name_of
from textnb.storage.values import ValueReader, ValueWriter
from tools import samples
from tools.notebooks import ROOT
from tools.samples import LABELS, LONG_PROBES, PROBES, SUMMARIES, TEXTS, results

SAVED = Path(__file__).parent / "saved"
RELEASED = sorted(SAVED.glob("*/*"))
LONG = json.loads((SAVED / samples.LONG_RESULTS).read_bytes())


def name(folder):
    return f"{folder.parent.name}/{folder.name}"


every_save = pytest.mark.parametrize("folder", RELEASED, ids=name)


def assert_close(found, expected):
    assert found["exact"] == expected["exact"]
    assert found["numbers"] == pytest.approx(expected["numbers"], rel=1e-5, abs=1e-5)


@every_save
def test_a_released_save_gives_its_results_and_saves_again(folder, tmp_path):
    before = torch.get_rng_state()
    model = textnb.load(folder)
    assert torch.equal(torch.get_rng_state(), before)
    assert_close(results(model), json.loads((folder / "results.json").read_bytes()))
    assert_close(results(model, LONG_PROBES), LONG[name(folder)])
    assert type(model).__name__ in repr(model)
    model.save(tmp_path)
    assert results(textnb.load(tmp_path)) == results(model)


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    """A folder with the pretrained models that the saves name."""
    folder = tmp_path_factory.mktemp("published")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        for design in ("bert", "t5", "gpt2", "llama"):
            samples.pretrained_folder(design)
    return folder


@every_save
def test_a_released_estimator_clones_and_fits_again(folder, published, monkeypatch):
    monkeypatch.chdir(published)
    model = textnb.load(folder)
    if not hasattr(model, "fit"):
        return
    assert clone(model).get_params().keys() == model.get_params().keys()
    targets = LABELS if isinstance(model, textnb.TextClassifier) else SUMMARIES
    if model.get_params().get("steps", 0) is None and model.model != "ngram":
        model.set_params(steps=2)
    with warnings.catch_warnings(action="ignore"):
        model.fit(TEXTS[:2] * 3, targets[:2] * 3)
    assert results(model)["exact"]


def state(value):
    """The names of an object's attributes, and of those of the models that it holds."""
    own = {key for key in vars(value) if not key.startswith("_")}
    held = [getattr(value, key) for key in own if key.endswith("_")]
    return own.union(*(state(part) for part in held if hasattr(part, "fit")))


def test_a_new_model_of_every_kind_comes_back_whole_in_a_new_process(tmp_path):
    models = dict(samples.samples())
    for label, model in models.items():
        model.save(tmp_path / label)
        assert state(textnb.load(tmp_path / label)) == state(model), label
    assert {path.suffix for path in tmp_path.glob("*/*")} == {".json", ".safetensors"}
    assert set(models) == {folder.name for folder in SAVED.glob("2/*")}
    joblib.dump([textnb.load(tmp_path / label) for label in models], tmp_path / "pickled")
    program = (
        "import joblib, json, sys, textnb, tools.samples as s;"
        "models = [*map(textnb.load, sys.argv[2:]), *joblib.load(sys.argv[1])];"
        "print(json.dumps([s.results(model) for model in models]))"
    )
    paths = [tmp_path / label for label in ["pickled", *models]]
    printed = subprocess.check_output([sys.executable, "-c", program, *paths], cwd=ROOT)
    assert json.loads(printed) == [results(model) for model in models.values()] * 2


def test_every_listed_kind_exists():
    assert [name_of(kind.resolve()) for kind in KINDS.values()] == list(KINDS)


@pytest.mark.parametrize("version", ["1", "2"])
def test_the_probes_notice_another_window(version):
    for label, change in {
        "classifier-transformer": lambda backend: setattr(backend.network_, "window", 32),
        "classifier-lstm": lambda backend: setattr(backend, "window_", 2048),
        "classifier-pretrained": lambda backend: setattr(backend, "window_", 20),
        "language-transformer": lambda backend: setattr(backend._held.shell, "window", 32),
    }.items():
        model = textnb.load(SAVED / version / label)
        change(model.backend_)
        with pytest.raises(AssertionError):
            assert_close(results(model, LONG_PROBES), LONG[f"{version}/{label}"])


@pytest.mark.parametrize("version", ["1", "2"])
def test_tied_weights_stay_tied(version):
    network = textnb.load(SAVED / version / "translator-transformer").backend_.network_
    assert network.output.weight is network.decoder.embedding.weight


@pytest.mark.needs("distilgpt2")
def test_gpt2_comes_back_the_same(tmp_path):
    model = textnb.LanguageModel.from_pretrained("distilbert/distilgpt2")
    model.save(tmp_path)
    assert results(textnb.load(tmp_path)) == results(model)


@pytest.mark.parametrize(
    "network",
    [
        ConvNet,
        partial(ConvNet, width=5, filters=3),
        partial(RecurrentClassifier, layer=LSTM, pool=last_state),
        partial(TransformerClassifier, heads=2, positions="learned", dropout=0.1),
    ],
)
def test_a_classifier_around_a_lessons_network_is_saved(network, tmp_path):
    model = NetworkClassifier(network, dim=4, epochs=1).fit(TEXTS, LABELS)
    model.save(tmp_path)
    loaded = textnb.load(tmp_path)
    assert results(loaded) == results(model) == results(clone(loaded).fit(TEXTS, LABELS))


def test_a_network_that_was_altered_is_refused_and_not_saved_as_another(tmp_path):
    tokenizer = textnb.CharTokenizer.train(TEXTS)
    network = GPT(tokenizer.vocab_size, 8, 2, 1)
    network.body.norm = torch.nn.Identity()
    with pytest.raises(TypeError, match="altered"):
        textnb.LanguageModel.from_network(network, tokenizer).save(tmp_path)


@pytest.mark.parametrize(
    "labels",
    [[True, False] * 6, [7, -1] * 6, ["007", "7"] * 6, pd.cut([0.5, 7] * 6, 2)],
    ids=["booleans", "numbers", "strings", "intervals"],
)
def test_labels_and_settings_come_back_as_given(tmp_path, labels):
    model = textnb.TextClassifier(ngram_range=(1, 3), C=np.float64(2)).fit(TEXTS, labels)
    model.save(tmp_path)
    loaded = textnb.load(tmp_path)
    assert loaded.get_params() == model.get_params()
    assert repr(loaded.predict(PROBES)) == repr(model.predict(PROBES))


leaves = st.none() | st.booleans() | st.integers() | st.floats() | st.binary()
any_text = st.text(st.characters(exclude_categories=["Cs"]))
values = st.recursive(
    leaves | any_text,
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(any_text, inner),
    max_leaves=10,
)


@settings(derandomize=True, deadline=None, database=None)
@given(values)
def test_any_plain_value_survives_json(value):
    data = json.loads(json.dumps(ValueWriter().write(value)))
    assert repr(ValueReader({}).read(data)) == repr(value)


@settings(derandomize=True, deadline=None, database=None, max_examples=25)
@given(st.lists(any_text, min_size=1, max_size=4))
def test_a_vocabulary_of_any_text_survives(tmp_path_factory, texts):
    folder = tmp_path_factory.mktemp("any")
    vectorizer = textnb.NgramVectorizer((1, 2)).fit([*texts, "a"])
    vectorizer.save(folder)
    loaded = textnb.load(folder)
    assert loaded.vocabulary_ == vectorizer.vocabulary_
    assert (loaded.transform(texts) != vectorizer.transform(texts)).nnz == 0


def test_an_old_translator_reads_a_long_source_whole_until_it_is_told_otherwise():
    model, source = textnb.load(SAVED / "1" / "translator-transformer"), "A good film. " * 9
    with pytest.warns(UserWarning, match="mends_"):
        assert len(model._fitted().cut([source])[0]) == 1
    model.mends_ = True
    assert len(model._fitted().cut([source])[0]) == 9
