"""GPT-2 and its relatives behind `LanguageModel`, against transformers."""

import json
import math
import random
import shutil

import pytest
import torch
from sklearn.base import clone
from tokenizers import AddedToken
from tokenizers.pre_tokenizers import ByteLevel
from transformers import AutoTokenizer, GPT2Config, GPT2LMHeadModel

from textnb import LanguageModel
from textnb.generate.streams import to_stream
from textnb.training import seeded


def save_gpt2(folder, end="<|endoftext|>", shard="1GB", **settings):
    """Save a small random GPT-2 that reads bytes, and return transformers' model of it."""
    sizes = {"n_embd": 16, "n_head": 2, "n_layer": 2, "n_positions": 32, "vocab_size": 257}
    config = GPT2Config(**sizes | {"bos_token_id": 256, "eos_token_id": 256} | settings)
    with seeded(0), torch.no_grad():
        peer = GPT2LMHeadModel(config).eval()
        for weight in peer.parameters():  # so that no bias is 0 and no norm 1
            weight.add_(0.3 * torch.randn_like(weight))
    peer.save_pretrained(folder, max_shard_size=shard)
    tokens = [*sorted(ByteLevel.alphabet()), end]
    (folder / "vocab.json").write_text(json.dumps({token: i for i, token in enumerate(tokens)}))
    (folder / "merges.txt").write_text("#version: 0.2\n")
    return peer


@pytest.fixture(scope="module")
def tiny_gpt2(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gpt2")
    return folder, save_gpt2(folder)


def assert_same_model(model, peer, prompt):
    ids = torch.tensor([model.tokenizer_.encode(prompt)])
    stream = torch.from_numpy(to_stream(model.tokenizer_, [prompt])).long()[None]
    with torch.no_grad():
        assert (model.backend_.network_(ids) - peer(ids).logits).abs().max() < 1e-3
        loss = peer(stream, labels=stream).loss.item()
    assert model.perplexity([prompt]) == pytest.approx(math.exp(loss), rel=1e-3)
    written = peer.generate(ids, attention_mask=torch.ones_like(ids), max_new_tokens=12)
    expected = model.tokenizer_.decode(written[0].tolist()).removesuffix("<|endoftext|>")
    assert model.generate(prompt, 12, temperature=0) == expected.rstrip("\ufffd")


def test_a_gpt2_folder_loads_as_the_model_that_saved_it(tiny_gpt2):
    folder, peer = tiny_gpt2
    model = LanguageModel.from_pretrained(folder)
    assert_same_model(model, peer, "The plot was")
    network = model.backend_.network_
    assert network.head.weight is network.body.embedding.weight
    for prompt in ("", "longer than the window " * 3):
        assert model.generate(prompt, 40, random_state=0) == model.generate(
            prompt, 40, cache=False, random_state=0
        )


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        ("config.json", lambda data: data.replace(b'"gpt2"', b'"bert"'), "model_type"),
        ("config.json", lambda data: data.replace(b"gelu_new", b"relu"), "activation_function"),
        ("config.json", lambda data: data.replace(b'layer": 2', b'layer": 3'), "does not hold"),
        ("config.json", lambda data: data[:20], "configuration"),
        ("model.safetensors", lambda data: data[:-100], "damaged"),
    ],
)
def test_a_folder_that_cannot_be_loaded_is_explained(tiny_gpt2, tmp_path, file, change, message):
    folder = shutil.copytree(tiny_gpt2[0], tmp_path / "copy")
    (folder / file).write_bytes(change((folder / file).read_bytes()))
    with pytest.raises(ValueError, match=message):
        LanguageModel.from_pretrained(folder)


@pytest.mark.parametrize(
    "name",
    [
        pytest.param("distilbert/distilgpt2", marks=pytest.mark.needs("distilgpt2")),
        pytest.param("openai-community/gpt2", marks=pytest.mark.needs("gpt2")),
    ],
)
def test_real_weights_give_the_logits_and_text_of_transformers(name):
    from transformers import GPT2LMHeadModel

    model, peer = LanguageModel.from_pretrained(name), GPT2LMHeadModel.from_pretrained(name)
    assert_same_model(model, peer, "The plot of this movie is")


@pytest.mark.parametrize(
    "settings",
    [{"vocab_size": 320}, {"shard": "5KB"}, {"end": "</s>"}, {"tie_word_embeddings": False}],
    ids=str,
)
def test_a_relative_gives_what_transformers_gives(tmp_path, settings):
    peer = save_gpt2(tmp_path, **settings)
    assert_same_model(LanguageModel.from_pretrained(tmp_path), peer, "The plot was")


@pytest.mark.parametrize("several", [False, True])
def test_it_stops_at_whichever_token_its_configuration_names(tiny_gpt2, tmp_path, several):
    tokenizer = LanguageModel.from_pretrained(tiny_gpt2[0]).tokenizer_
    ids = torch.tensor([tokenizer.encode("The plot was")])
    written = tiny_gpt2[1].generate(ids, max_new_tokens=12)[0].tolist()
    stop = next(i for i in written[12:] if i != written[12])
    peer = save_gpt2(tmp_path, eos_token_id=[256, stop] if several else stop)
    expected = peer.generate(ids, max_new_tokens=12)[0, :-1].tolist()
    found = LanguageModel.from_pretrained(tmp_path).generate("The plot was", 12, temperature=0)
    assert len(expected) < 23 and found.rstrip("\ufffd") == tokenizer.decode(expected).rstrip(
        "\ufffd"
    )


def test_added_tokens_get_the_ids_that_transformers_gives(tmp_path):
    save_gpt2(tmp_path, vocab_size=270)
    theirs = AutoTokenizer.from_pretrained(tmp_path)
    flagged = [AddedToken("<l>", lstrip=True), AddedToken("<r>", rstrip=True)]
    theirs.add_tokens(
        ["<br>", "<br><br>", "naïve", "猫", AddedToken("cat", single_word=True), *flagged]
    )
    theirs.add_special_tokens({"pad_token": "<pad>"})
    theirs.save_pretrained(tmp_path)
    ours, rng = LanguageModel.from_pretrained(tmp_path).tokenizer_, random.Random(0)
    bits = ["<br>", "naïve", "猫", "cat", "<l>", "<r>", "<pad>", " ", "\n", "s", "<", "é"]
    texts = ["".join(rng.choices(bits, k=rng.randrange(8))) for _ in range(500)]
    assert ours.encode_batch(texts) == theirs(texts)["input_ids"]
    assert ours.decode(ours.encode("a naïve 猫<br>")) == "a naïve 猫<br>"


def test_fit_fine_tunes_from_the_published_weights_each_time(tiny_gpt2):
    texts, settings = ["the cat sat"] * 8, {"steps": 20, "learning_rate": 0.01, "progress": False}
    model = LanguageModel.from_pretrained(tiny_gpt2[0], **settings)
    before = model.perplexity(texts)
    tuned = model.fit(texts).perplexity(texts)
    assert tuned < before / 5 and "steps=20" in repr(model)
    assert model.fit(texts).perplexity(texts) == clone(model).fit(texts).perplexity(texts) == tuned
