"""The Llama family behind `LanguageModel`, against transformers."""

import math
import pickle
import random
import shutil

import pytest
import torch
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer
from transformers import AutoModelForCausalLM, AutoTokenizer

import textnb
from tests.tiny_llamas import SPECIAL, TOKENIZERS, edit_json, save_llama
from textnb import LanguageModel
from textnb.generate.pretrained import load_gpt
from textnb.text.chat import ChatTemplate

PROMPT = "The plot was"
SMOLLM = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(scope="module", params=TOKENIZERS)
def each_tokenizer(request, tmp_path_factory):
    folder = save_llama(tmp_path_factory.mktemp("llama"), request.param)
    return LanguageModel.from_pretrained(folder), AutoTokenizer.from_pretrained(folder), folder


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    return save_llama(tmp_path_factory.mktemp("llama"), "unigram")


@pytest.fixture
def folder(published, tmp_path):
    return shutil.copytree(published, tmp_path / "copy")


def peer_of(folder):
    return AutoModelForCausalLM.from_pretrained(folder).float()


def written_by(peer, ids, **settings):
    rows = torch.tensor([ids])
    mask = torch.ones_like(rows)
    found = peer.generate(rows, attention_mask=mask, max_new_tokens=12, do_sample=False, **settings)
    return found[0].tolist()


def assert_same_model(folder):
    model, peer = LanguageModel.from_pretrained(folder), peer_of(folder)
    theirs = Tokenizer.from_file(str(folder / "tokenizer.json"))
    ids = theirs.encode(PROMPT).ids
    whole = torch.tensor([[*ids, 2]])
    with torch.no_grad():
        expected = peer(whole, labels=whole)
        assert (load_gpt(folder)[0](whole) - expected.logits).abs().max() < 1e-4
    assert model.perplexity([PROMPT]) == pytest.approx(math.exp(expected.loss), rel=1e-3)
    assert model.generate(PROMPT, 12, temperature=0) == theirs.decode(written_by(peer, ids))


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"tie_word_embeddings": True, "shard": "5KB"},
        {"head_dim": 10, "num_key_value_heads": 1, "rms_norm_eps": 0.1},
        {"attention_bias": True, "num_key_value_heads": 6},
        {"mlp_bias": True, "vocab_size": 128},
        {"dtype": torch.bfloat16},
        {"dtype": torch.float16},
        {"kind": "mistral", "sliding_window": None},
        {"kind": "mistral", "sliding_window": 128},
        {"kind": "qwen2"},
    ],
    ids=str,
)
def test_a_relative_gives_what_transformers_gives(tmp_path, settings):
    assert_same_model(save_llama(tmp_path, "unigram", **settings))


@pytest.mark.parametrize(
    "settings",
    [
        {"rope_parameters": ..., "rope_theta": 50, "rope_scaling": None},
        {"rope_parameters": {"rope_type": "default", "rope_theta": 50.0}},
        {"rope_parameters": ..., "rope_theta": 50, "rope_scaling": {"type": "default"}},
        dict.fromkeys(["rope_parameters", "rope_theta", "head_dim", "rms_norm_eps"], ...),
    ],
    ids=str,
)
def test_every_spelling_of_the_rotary_base_is_read(folder, settings):
    edit_json(folder / "config.json", **settings)
    assert_same_model(folder)


@pytest.mark.parametrize(
    "settings",
    [
        {"rope_scaling": {"type": "linear", "factor": 2.0}},
        {"rope_scaling": {"rope_type": "llama3", "factor": 8.0}},
        {"rope_parameters": {"rope_type": "yarn", "rope_theta": 1e4}},
        {"rope_parameters": {"rope_theta": 1e4, "partial_rotary_factor": 0.5}},
        {"partial_rotary_factor": 0.5},
        {"sliding_window": 16},
        {"sliding_window": ..., "model_type": "mistral", "max_position_embeddings": 8192},
        {"sliding_window": 16, "model_type": "qwen2", "use_sliding_window": True},
        {"layer_types": ["full_attention", "sliding_attention"]},
        {"hidden_act": "gelu"},
        {"quantization_config": {"bits": 4}},
        {"num_key_value_heads": 4},
        {"hidden_size": "wide"},
    ],
    ids=str,
)
def test_what_is_not_implemented_is_refused_by_name_before_the_weights(folder, settings):
    edit_json(folder / "config.json", **settings)
    (folder / "model.safetensors").unlink()
    with pytest.raises(ValueError, match=next(iter(settings))):
        LanguageModel.from_pretrained(folder)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"num_hidden_layers": 1}, "blocks.1"),
        ({"attention_bias": True}, "bias"),
        ({"tie_word_embeddings": True}, "tie_word_embeddings"),
    ],
)
def test_weights_that_the_configuration_does_not_describe_are_refused(folder, settings, message):
    edit_json(folder / "config.json", **settings)
    with pytest.raises(ValueError, match=f"(?s)does not hold.*{message}"):
        LanguageModel.from_pretrained(folder)


def test_an_old_file_may_hold_its_rotary_speeds(folder):
    stored = {key: w.clone() for key, w in load_file(folder / "model.safetensors").items()}
    stored["model.layers.0.self_attn.rotary_emb.inv_freq"] = torch.ones(2)
    save_file(stored, folder / "model.safetensors", {"format": "pt"})
    assert_same_model(folder)


def test_it_stops_at_any_of_its_end_tokens(folder):
    theirs = AutoTokenizer.from_pretrained(folder)
    ids = theirs.encode(PROMPT)
    new = written_by(peer_of(folder), ids)[len(ids) :]
    stop = next(token for token in new[3:] if token not in new[:3])
    edit_json(folder / "generation_config.json", eos_token_id=[stop, 2])
    model = LanguageModel.from_pretrained(folder)
    expected = theirs.decode(ids + new[: new.index(stop)], skip_special_tokens=True)
    assert model.generate(PROMPT, 12, temperature=0) == expected
    assert theirs.decode([stop]) not in model.generate(PROMPT, 12, beams=3).removeprefix(PROMPT)


def test_the_repetition_penalty_is_that_of_transformers(published):
    model, peer = LanguageModel.from_pretrained(published), peer_of(published)
    theirs = AutoTokenizer.from_pretrained(published)
    texts = [model.generate(PROMPT, 12, temperature=0, repetition_penalty=p) for p in (0.5, 3.0)]
    found = [written_by(peer, theirs.encode(PROMPT), repetition_penalty=p) for p in (0.5, 3.0)]
    assert texts == theirs.batch_decode(found, skip_special_tokens=True) and texts[0] != texts[1]


def random_texts(bits, count):
    rng = random.Random(0)
    return ["".join(rng.choices(bits, k=rng.randrange(8))) for _ in range(count)]


ORDINARY = ["The plot", " ", "  ", "\n", "a", " river", "12", "<", "|>", "é", "猫"]


def test_ids_and_texts_are_those_of_transformers(each_tokenizer):
    model, theirs, _ = each_tokenizer
    texts, ours = random_texts(ORDINARY, 300), model.tokenizer_
    rows = ours.encode_batch(texts)
    assert [model.start_ + row for row in rows] == theirs(texts)["input_ids"]
    assert list(map(ours.decode, rows)) == [theirs.decode(row) for row in rows]
    assert pickle.loads(pickle.dumps(ours)).encode_batch(texts) == rows


@pytest.mark.parametrize("prompt", ["", "The", "The ", "The\n", "猫"])
def test_a_continuation_keeps_its_spaces(each_tokenizer, monkeypatch, prompt):
    model, theirs, _ = each_tokenizer
    new = theirs.encode("a a\n a", add_special_tokens=False)[1:]
    tokens = iter([*new, 2])
    scores = torch.eye(model.tokenizer_.vocab_size).numpy()
    monkeypatch.setattr(model.backend_, "step", lambda ids, state: (scores[[next(tokens)]], None))
    expected = " a\n a" if prompt else theirs.decode(new)
    assert model.generate(prompt, temperature=0) == prompt + expected


def test_a_conversation_has_the_ids_that_transformers_gives(each_tokenizer):
    model, theirs, _ = each_tokenizer
    texts = iter(random_texts(ORDINARY, 150))
    for contents in zip(texts, texts, texts):
        roles = ["system", "assistant", "user"]
        messages = [{"role": role, "content": text} for role, text in zip(roles, contents)]
        for reply in (True, False):
            options = {"add_generation_prompt": reply, "return_dict": False}
            ids = model.backend_.template_.encode(model.tokenizer_, messages, reply)
            assert ids == theirs.apply_chat_template(messages, **options)


def test_a_special_token_that_a_user_spells_stays_text(each_tokenizer):
    model, _, _ = each_tokenizer
    tokenizer, template = model.tokenizer_, model.backend_.template_
    usual = [i for i in template.encode(tokenizer, "a") if i < len(SPECIAL)]
    for text in random_texts([*SPECIAL, "<", "/s>", "<|", "turn|>", "a"], 200):
        ids = template.encode(tokenizer, text)
        assert [i for i in ids if i < len(SPECIAL)] == usual and text in tokenizer.decode(ids)
        assert min(tokenizer.encode(text), default=99) >= len(SPECIAL)


def test_chat_gives_the_reply_alone_and_survives_a_save(folder, tmp_path):
    model, theirs = LanguageModel.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    messages = [{"role": "user", "content": "Name a river."}]
    ids = theirs.apply_chat_template(messages, add_generation_prompt=True, return_dict=False)
    reply = theirs.decode(written_by(peer_of(folder), ids)[len(ids) :], skip_special_tokens=True)
    model.save(tmp_path / "saved")
    shutil.rmtree(folder)
    for each in (model, textnb.load(tmp_path / "saved")):
        assert each.chat(messages, 12, temperature=0) == reply != ""
        assert each.chat([messages, "Hi", "Name a river."], 12, temperature=0)[::2] == [reply] * 2
        assert each.log_probs([PROMPT]) == model.log_probs([PROMPT])


@pytest.mark.parametrize("several", [False, True])
def test_an_older_model_keeps_its_template_among_its_settings(folder, several):
    (folder / "chat_template.jinja").unlink()
    with pytest.raises(ValueError, match="no chat template"):
        LanguageModel.from_pretrained(folder).chat("Hello")
    source = "{% generation %}{{ messages[0].content | tojson }}{%- endgeneration %}{{ eos_token }}"
    named = [{"name": "tools", "template": ""}, {"name": "default", "template": source}]
    edit_json(folder / "tokenizer_config.json", chat_template=named if several else source)
    assert LanguageModel.from_pretrained(folder).backend_.template_.render("<é>") == '"<é>"</s>'


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("{{ messages.__class__.__name__ }}", "unsafe"),
        ("{{ messages.append(1) }}", "unsafe"),
        ("{{ raise_exception('Roles must alternate') }}", "Roles must alternate"),
        ("{% for %}", "template failed"),
    ],
)
def test_a_template_runs_in_the_sandbox(source, message):
    with pytest.raises(ValueError, match=message):
        ChatTemplate(source, {}).render("Hello")


def test_a_bad_conversation_is_explained(published):
    model = LanguageModel.from_pretrained(published)
    for messages, error, words in [
        (None, TypeError, "messages must"),
        ({"role": "user", "content": "Hi"}, TypeError, "list"),
        ([{"role": "user"}], ValueError, "role and a content"),
        ([{"role": "user</s>", "content": "Hi"}], ValueError, "the role"),
        ([{"role": "user", "content": None}], ValueError, "not text"),
        ("a " * 200, ValueError, "128"),
    ]:
        with pytest.raises(error, match=words):
            model.chat(messages)


def test_a_batch_gives_what_each_prompt_gives_alone(published):
    model = LanguageModel.from_pretrained(published)
    prompts = [*random_texts(ORDINARY, 40), "past the window " * 20]
    settings = {"max_tokens": 10, "temperature": 0, "repetition_penalty": 1.3, "stop": [*"aeiou"]}
    assert model.generate(prompts, **settings) == [model.generate(p, **settings) for p in prompts]


@pytest.mark.needs("smollm_instruct")
def test_real_weights_give_the_logits_and_reply_of_transformers():
    model, peer = LanguageModel.from_pretrained(SMOLLM), peer_of(SMOLLM)
    theirs, messages = AutoTokenizer.from_pretrained(SMOLLM), [{"role": "user", "content": "Hi!"}]
    ids = theirs.apply_chat_template(messages, add_generation_prompt=True, return_dict=False)
    with torch.no_grad():
        rows = torch.tensor([ids])
        assert (model.backend_.network_(rows) - peer(rows).logits).abs().max() < 1e-3
    reply = theirs.decode(written_by(peer, ids)[len(ids) :], skip_special_tokens=True)
    assert model.chat(messages, 12, temperature=0) == reply
