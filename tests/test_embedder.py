"""`TextEmbedder` and the index of its vectors, on tiny models, against sentence-transformers."""

import json
import os
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import save_file
from sentence_transformers import SentenceTransformer
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import textnb
from textnb import TextEmbedder, TextIndex
from textnb.embed.int8 import has_int8
from textnb.search.vectors import passages
from textnb.training import seeded
from tools.notebooks import ROOT
from tools.samples import bert_tokenizer

TOKENS = ["[UNK]", "[PAD]", "[CLS]", "[SEP]", "[MASK]", "good", "bad", "a", "film", "odd", "ask"]
SIZES = {"vocab_size": len(TOKENS), "hidden_size": 32, "num_attention_heads": 2, "pad_token_id": 1}
BERT = SIZES | {"num_hidden_layers": 1, "intermediate_size": 32, "max_position_embeddings": 16}
TEXTS = ["good", "a bad film", "", "a odd film " * 9 + "bad", "猫 film"]
POOLING, PROMPTS = "1_Pooling/config.json", "config_sentence_transformers.json"
DENSE, READING = "2_Dense/config.json", "sentence_bert_config.json"


def publish(folder, steps=(), changes=None, design="bert"):
    """A sentence encoder with these `steps` after its pooling, and `changes` to its files."""
    bert_tokenizer(TOKENS).save_pretrained(folder)
    with seeded(0):
        config = transformers.AutoConfig.for_model(design, **BERT, initializer_range=0.2)
        transformers.AutoModel.from_config(config).save_pretrained(folder)
        weights = {"linear.weight": torch.randn(8, 32) / 4, "linear.bias": torch.randn(8)}
    files = {POOLING: {"word_embedding_dimension": 32}, DENSE: {"in_features": 32}}
    files[DENSE]["out_features"] = 8
    for name, settings in (changes or {}).items():
        files[name] = files.get(name, {}) | settings
    files["modules.json"] = [
        {"idx": i, "name": str(i), "path": f"{i}_{kind}" if i else ""}
        | {"type": f"sentence_transformers.models.{kind}"}
        for i, kind in enumerate(["Transformer", "Pooling", *steps])
    ]
    for name, settings in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(json.dumps(settings), encoding="utf-8")
    save_file(weights, folder / "2_Dense" / "model.safetensors")
    return str(folder)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    prompts = {"prompts": {"query": "ask ", "document": "odd odd "}}
    return publish(tmp_path_factory.mktemp("model"), ["Dense"], {PROMPTS: prompts})


@pytest.mark.parametrize(
    ("steps", "changes", "design"),
    [
        (["Normalize"], {}, "bert"),
        (["Normalize"], {READING: {"max_seq_length": 14}}, "roberta"),
        (["Normalize"], {POOLING: {"pooling_mode_cls_token": True}}, "bert"),
        (["Normalize"], {POOLING: {"pooling_mode": "lasttoken"}}, "bert"),
        (["Dense", "Normalize"], {READING: {"max_seq_length": 6}}, "bert"),
        (["Dense"], {PROMPTS: {"similarity_fn_name": "dot"}}, "bert"),
        (["Dense", "Normalize"], {DENSE: {"activation_function": "torch.nn.Identity"}}, "bert"),
        (["Normalize"], {PROMPTS: {"prompts": {"x": "ask "}, "default_prompt_name": "x"}}, "bert"),
    ],
)
def test_vectors_are_those_of_sentence_transformers(tmp_path, steps, changes, design):
    folder = publish(tmp_path, steps, changes, design)
    expected = SentenceTransformer(folder, device="cpu").encode(TEXTS)
    np.testing.assert_allclose(TextEmbedder(folder).transform(TEXTS), expected, atol=1e-5)


def test_a_plain_encoder_gives_unit_rows_and_reads_all_its_positions(tmp_path):
    publish(tmp_path, design="roberta")
    (tmp_path / "modules.json").unlink()
    embedder = TextEmbedder(tmp_path)
    np.testing.assert_allclose(np.linalg.norm(embedder.transform(TEXTS), axis=1), 1, atol=1e-5)
    assert embedder.room_ == 16 - 2 - 2 and embedder.transform([]).shape == (0, 32)


@pytest.mark.parametrize(
    ("steps", "changes", "named"),
    [
        (["LSTM"], {}, "models.LSTM"),
        (["Pooling"], {}, "2_Pooling"),
        ([], {POOLING: {"pooling_mode_weightedmean_tokens": True}}, "weightedmean"),
        ([], {POOLING: {"pooling_mode": ["cls", "mean"]}}, "cls and mean"),
        ([], {POOLING: {"include_prompt": False}, PROMPTS: {"prompts": {"query": "a"}}}, "prompt"),
        ([], {PROMPTS: {"truncate_dim": 4}}, "truncate_dim"),
        ([], {PROMPTS: {"similarity_fn_name": "manhattan"}}, "manhattan"),
        (["Dense"], {DENSE: {"activation_function": "own.Tanh"}}, "own.Tanh"),
        (["Dense"], {DENSE: {"use_residual": True}}, "residual"),
        (["Normalize", "Dense"], {}, "3_Dense/model.safetensors"),
    ],
)
def test_what_is_not_supported_is_refused_by_name(tmp_path, steps, changes, named):
    with pytest.raises(ValueError, match=f"{named}.*does not support"):
        TextEmbedder(publish(tmp_path, steps, changes)).transform(TEXTS)


def test_it_follows_scikit_learn(model, tmp_path):
    embedder = TextEmbedder(model)
    assert make_pipeline(embedder).transform(TEXTS).shape == (5, 8)
    pipeline = make_pipeline(clone(embedder), LogisticRegression(C=1e4))
    assert pipeline.fit(TEXTS[:2], [1, 0]).predict(TEXTS[:2]).tolist() == [1, 0]
    table = clone(embedder).set_output(transform="pandas").fit_transform(X=iter(TEXTS))
    assert table.shape == (5, 8) and table.columns[0] == "textembedder0"
    assert embedder.set_params(model=publish(tmp_path)).transform(TEXTS).shape == (5, 32)
    expected = embedder.transform(["ask good"])
    np.testing.assert_allclose(embedder.set_params(prefix="ask ").transform(["good"]), expected)
    with pytest.raises(TypeError, match="not one string"):
        embedder.transform("good")
    with pytest.raises(ValueError, match="precision must be"):
        embedder.set_params(precision="int4").transform(TEXTS)


@pytest.mark.parametrize("precision", ["float32", "int8"])
def test_saves_need_no_model_files_and_threads_share_them(model, tmp_path, precision):
    folder = shutil.copytree(model, tmp_path / "model")
    embedder = TextEmbedder(folder, precision=precision)
    index = TextIndex(["bm25", folder], precision=precision).fit(TEXTS)
    embedder.save(tmp_path / "embedder")
    index.save(tmp_path / "index")
    expected = [embedder.transform([text]).tolist() for text in TEXTS]
    shutil.rmtree(folder, ignore_errors=True)
    for copy in (textnb.load(tmp_path / "embedder"), pickle.loads(pickle.dumps(embedder))):
        with ThreadPoolExecutor(4) as pool:
            found = pool.map(copy.transform, [[text] for text in TEXTS])
        np.testing.assert_allclose(list(found), expected, atol=1e-6)
    assert textnb.load(tmp_path / "index").search_all(TEXTS).equals(index.search_all(TEXTS))


@pytest.mark.parametrize("design", ["bert", "t5", "mpnet"])
def test_int8_is_close_in_any_company_and_is_float32_on_arm(tmp_path, monkeypatch, design):
    folder = publish(tmp_path, design=design)
    exact, rounded = TextEmbedder(folder).transform(TEXTS), TextEmbedder(folder, precision="int8")
    together = rounded.transform(TEXTS)
    assert (together * exact).sum(axis=1).min() > 0.995
    assert np.array_equal(together, exact) != has_int8()
    np.testing.assert_allclose(together, [rounded.transform([t])[0] for t in TEXTS], atol=5e-3)
    monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: "DEFAULT")
    assert np.array_equal(rounded.transform(TEXTS), exact)


@pytest.mark.skipif(not has_int8(), reason="needs an x86 processor")
def test_no_sum_overflows_with_avx2_alone():
    program = (
        "import torch; from textnb.embed.int8 import Int8Linear;"
        "layer, x = torch.nn.Linear(385, 64), torch.ones(50, 385);"
        "layer.weight.data = torch.randn(64, 385).sign() + torch.rand(64, 385) / 9;"
        "assert (Int8Linear(layer)(x) - layer(x)).abs().max() < 0.5"
    )
    settings = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}
    subprocess.run([sys.executable, "-c", program], check=True, cwd=ROOT, env=settings)


def test_the_index_uses_the_prefixes_for_queries_and_documents(model):
    texts, oracle = ["good", " ", "a bad film", "good", "film"], SentenceTransformer(model)
    cosines = oracle.similarity(oracle.encode_query(["a film"]), oracle.encode_document(texts))[0]
    index = TextIndex(model).fit(texts)
    found = index.search("a film", n=99)
    assert found["row"].tolist() == sorted(
        [0, 2, 3, 4], key=lambda row: -round(cosines[row].item(), 5)
    )
    np.testing.assert_allclose(found["score"], cosines.numpy()[found["row"]], atol=1e-5)
    assert index.search(" ").empty and index.search_all([]).empty


def test_fusion_adds_the_reciprocal_ranks(model):
    texts, expected = [*TEXTS, "good good", "film"], np.zeros(7)
    for name in ("bm25", model):
        rows = TextIndex(name).fit(texts).search("good film", n=7)["row"]
        expected[rows] += 1 / (60 + np.arange(1, len(rows) + 1))
    found = TextIndex(["bm25", model]).fit(texts).search("good film", n=4)
    assert found["row"].tolist() == np.argsort(-expected, kind="stable")[:4].tolist()
    np.testing.assert_allclose(found["score"], expected[found["row"]], rtol=1e-6)


@pytest.mark.parametrize(("prefix", "room"), [(0, 3), (2, 14), (2, 254)])
def test_passages_fit_and_cover_the_text(prefix, room):
    for length in [*range(prefix, 40), 254, 255, 1001]:
        parts = passages(np.arange(length), prefix, room)
        assert all(len(p) <= room and p[:prefix].tolist() == [*range(prefix)] for p in parts)
        assert set(np.concatenate(parts)) == set(range(length))


def test_duplicates_by_vectors_read_the_whole_text(model):
    start = "a good film " * 10
    texts = [start + "bad " * 90, "", start + "ask " * 90, start.upper() + "bad " * 90, "", "odd"]
    table = TextIndex(model).fit(texts).duplicates(1)
    assert table[["row", "original"]].to_numpy().tolist() == [[3, 0]]


def test_texts_that_the_encoder_cannot_read_are_not_taken_for_each_other(model):
    texts = ["อากาศดี", "ยกเลิกบัตร", "good 😀", "good 😡", "อากาศดี", "a film", "A FILM"]
    table = TextIndex(model).fit(texts).duplicates(0.9999)
    assert sorted(table[["row", "original"]].to_numpy().tolist()) == [[4, 0], [6, 5]]


@pytest.mark.needs("minilm")
def test_a_real_encoder_finds_a_sentence_anywhere_in_a_long_text():
    filler = "The soup was cold and the bread was stale. " * 20
    texts = [
        filler * 2,
        filler * 2 + "Our train left an hour late.",
        filler + "My dog is ill. " + filler,
    ]
    index = TextIndex("sentence-transformers/all-MiniLM-L6-v2", precision="int8").fit(texts)
    assert index.search_all(["railway delays", "a sick pet"], n=1)["row"].tolist() == [1, 2]
