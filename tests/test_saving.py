import json
import subprocess
import sys
from pathlib import Path

import joblib
import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.exceptions import NotFittedError

import textnb
from textnb.classify.network import NetworkClassifier
from textnb.storage.graph import Reader, Writer
from textnb.storage.kinds import KINDS, class_of
from tools.notebooks import ROOT
from tools.samples import LABELS, PROBES, TEXTS, results, save_samples

RELEASED = sorted(Path(__file__).parent.glob("saved/*/*"))


def in_a_new_process(program, *arguments):
    command = [sys.executable, "-c", program, *arguments]
    return subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout


def stored_results(folder):
    return json.loads((folder / "results.json").read_text())


def test_every_kind_gives_identical_results_in_a_new_process(tmp_path):
    save_samples(tmp_path)
    folders = sorted(tmp_path.iterdir())
    program = (
        "import json, sys, textnb, tools.samples as s;"
        "print(json.dumps([s.results(textnb.load(folder)) for folder in sys.argv[1:]]))"
    )
    assert json.loads(in_a_new_process(program, *folders)) == list(map(stored_results, folders))
    assert {path.suffix for path in tmp_path.glob("*/*")} == {".json", ".safetensors"}
    assert {folder.name for folder in folders} == {folder.name for folder in RELEASED}


@pytest.mark.parametrize("folder", RELEASED, ids=lambda path: f"{path.parent.name}-{path.name}")
def test_what_earlier_releases_saved_still_opens(folder):
    found, expected = results(textnb.load(folder)), stored_results(folder)
    assert found["exact"] == expected["exact"]
    assert found["numbers"] == pytest.approx(expected["numbers"], abs=1e-4)


def test_every_kind_survives_pickling_into_a_new_process(tmp_path):
    models = [textnb.load(folder) for folder in RELEASED]
    joblib.dump(models, tmp_path / "models")
    program = (
        "import joblib, json, sys, tools.samples as s;"
        "print(json.dumps([s.results(model) for model in joblib.load(sys.argv[1])]))"
    )
    assert json.loads(in_a_new_process(program, tmp_path / "models")) == list(map(results, models))


def test_every_listed_kind_exists():
    assert all(class_of(kind).__name__ == kind.split(".")[1] for kind in KINDS)


def test_tied_weights_stay_tied_and_random_state_is_untouched():
    before = torch.get_rng_state()
    loaded = {folder.name: textnb.load(folder) for folder in RELEASED}
    network = loaded["translator-transformer"].backend_.network_
    assert network.output.weight is network.decoder.embedding[0].weight
    assert torch.equal(torch.get_rng_state(), before)


@pytest.mark.needs("distilgpt2")
def test_gpt2_comes_back_the_same(tmp_path):
    model = textnb.LanguageModel.from_pretrained("distilbert/distilgpt2")
    model.save(tmp_path)
    assert results(textnb.load(tmp_path)) == results(model)


@pytest.fixture
def saved(tmp_path):
    textnb.TextClassifier().fit(TEXTS, LABELS).save(tmp_path / "model")
    return tmp_path / "model"


def test_a_linear_model_loads_without_torch(saved):
    program = "import sys, textnb; textnb.load(sys.argv[1]).predict(['a']); print(*sys.modules)"
    assert b"torch" not in in_a_new_process(program, saved).split()


@pytest.mark.parametrize("pair", [(True, False), (7, -1), ("007", "7")])
def test_labels_and_settings_come_back_as_given(tmp_path, pair):
    model = textnb.TextClassifier(ngram_range=(1, 3), C=np.float64(2)).fit(TEXTS, pair * 6)
    model.save(tmp_path)
    loaded = textnb.load(tmp_path)
    assert loaded.get_params() == model.get_params()
    assert repr(loaded.predict(PROBES)) == repr(model.predict(PROBES))


def test_a_new_save_replaces_the_old_and_keeps_other_files(saved):
    (saved / "notes.txt").write_text("mine")
    textnb.WordTokenizer.train(TEXTS).save(saved)
    assert isinstance(textnb.load(saved), textnb.WordTokenizer)
    assert sorted(path.suffix for path in saved.iterdir()) == [".json", ".safetensors", ".txt"]


@pytest.mark.parametrize("name", ["thesis.txt", "textnb.json"])
def test_a_folder_that_is_not_a_saved_model_is_left_alone(tmp_path, name):
    (tmp_path / name).write_text("{}")
    for target in (tmp_path, tmp_path / name):
        with pytest.raises(FileExistsError, match="not a saved textnb model"):
            textnb.WordTokenizer.train(TEXTS).save(target)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "{}")]


@pytest.mark.parametrize("suffix", [".safetensors", ".json"])
def test_an_interrupted_save_leaves_the_earlier_one(saved, tmp_path, monkeypatch, suffix):
    before, replace = results(textnb.load(saved)), Path.replace
    other = textnb.TextClassifier("bow").fit(TEXTS, LABELS[::-1])

    def interrupted(source, target):
        if target.suffix == suffix:
            raise KeyboardInterrupt
        return replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", interrupted)
        for folder in (saved, tmp_path / "new"):
            with pytest.raises(KeyboardInterrupt):
                other.save(folder)
    assert results(textnb.load(saved)) == before
    other.save(tmp_path / "new")
    assert results(textnb.load(tmp_path / "new")) == results(other)


def test_what_cannot_be_saved_leaves_the_earlier_save(saved):
    class Mine(torch.nn.Embedding):
        def forward(self, ids, mask):
            return super().forward(ids).sum(dim=1)

    with pytest.raises(NotFittedError):
        textnb.TextClassifier().save(saved)
    with pytest.raises(TypeError, match="joblib"):
        NetworkClassifier(lambda V, C, d: Mine(V, d), dim=2).fit(TEXTS, LABELS).save(saved)
    assert textnb.load(saved).score(TEXTS, LABELS) == 1


@pytest.mark.parametrize("pattern", ["*.json", "*.safetensors"])
def test_a_truncated_file_is_named(saved, pattern):
    [path] = saved.glob(pattern)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(ValueError, match=f"{path.name} is .*cut short"):
        textnb.load(saved)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "newer release: upgrade"),
        ({"format": "other"}, "not a saved textnb model"),
        ({"objects": [{"kind": "os.getcwd", "state": {}}]}, "no model that this textnb knows"),
    ],
)
def test_a_newer_or_foreign_save_is_refused(saved, change, message):
    path = saved / "textnb.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(ValueError, match=message):
        textnb.load(saved)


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
    data = json.loads(json.dumps(Writer().write(value)))
    assert repr(Reader([], {}).read(data)) == repr(value)


@settings(derandomize=True, deadline=None, database=None, max_examples=25)
@given(st.lists(any_text, min_size=1, max_size=4))
def test_a_vocabulary_of_any_text_survives(tmp_path_factory, texts):
    folder = tmp_path_factory.mktemp("any")
    vectorizer = textnb.NgramVectorizer((1, 2)).fit([*texts, "a"])
    vectorizer.save(folder)
    loaded = textnb.load(folder)
    assert loaded.vocabulary_ == vectorizer.vocabulary_
    assert (loaded.transform(texts) != vectorizer.transform(texts)).nnz == 0
