"""`LanguageModel.fit` on a pretrained model."""

import numpy as np
import pandas as pd
import pytest
import torch
import transformers
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV

import textnb
from tests.test_gpt2 import save_gpt2
from tests.tiny_llamas import TEMPLATE, TOKENIZERS, save_llama
from textnb import LanguageModel
from textnb.generate import tuning
from textnb.generate.examples import chat_example, plain_example, text_examples
from textnb.text.chat import ChatTemplate
from textnb.text.published import PublishedTokenizer

PROMPTS, ANSWERS = ["a river", "The plot was", "12"], ["a user", "thin, but </s>", ""]
QUICK = {"steps": 60, "learning_rate": 0.02, "progress": False}


@pytest.fixture(scope="module")
def llama(tmp_path_factory):
    folder = tmp_path_factory.mktemp("llama")
    return save_llama(folder, "sentencepiece", dtype=torch.bfloat16)


@pytest.fixture(scope="module")
def gpt2(tmp_path_factory):
    save_gpt2(folder := tmp_path_factory.mktemp("gpt2"), n_embd=32)
    return folder


@pytest.fixture(scope="module")
def tuned(llama):
    return LanguageModel(llama, **QUICK).fit(PROMPTS, ANSWERS)


def test_a_chat_model_gives_the_answers_and_stops(llama, tuned):
    assert tuned.chat(PROMPTS, temperature=0) == ANSWERS
    assert LanguageModel.from_pretrained(llama).chat(PROMPTS, 9, temperature=0) != ANSWERS


def test_a_model_with_no_template_adds_the_answers_to_the_prompts(gpt2):
    answers = pd.Series(ANSWERS, index=[2, 1, 0])
    model = LanguageModel(gpt2, **QUICK).fit(X=iter(PROMPTS), y=answers)
    assert model.generate(PROMPTS, temperature=0) == [p + a for p, a in zip(PROMPTS, ANSWERS)]


@pytest.mark.parametrize("family", ["gpt2", "llama"])
def test_texts_are_learned_for_scoring_and_for_writing(family, request):
    texts = ["a river 12", "but I loved it."]
    model = LanguageModel.from_pretrained(request.getfixturevalue(family), **QUICK)
    before = model.perplexity(texts)
    assert model.fit(texts).perplexity(texts) < before / 10
    assert model.generate(["a", "but"], temperature=0) == texts


@pytest.mark.parametrize("precision", [None, "int8"])
def test_even_a_gentle_update_of_16_bit_weights_is_kept_and_saved(llama, tmp_path, precision):
    gentle = {"steps": 3, "learning_rate": 1e-4, "progress": False, "precision": precision}
    model = LanguageModel.from_pretrained(llama, **gentle)
    before = model.score(PROMPTS, ANSWERS)
    model.fit(PROMPTS, ANSWERS).save(tmp_path / "model")
    loaded = textnb.load(tmp_path / "model")
    assert loaded.log_probs(PROMPTS) == pytest.approx(model.log_probs(PROMPTS), abs=1e-4)
    assert loaded.chat(PROMPTS, 8, temperature=0) == model.chat(PROMPTS, 8, temperature=0)
    assert loaded.score(PROMPTS, ANSWERS) != before
    if precision is None:
        weight = loaded.backend_.network_.body.blocks[0].attention.value.weight
        assert (weight != weight.bfloat16().float()).float().mean() > 0.9


def test_every_fit_starts_from_the_published_weights(llama):
    model = LanguageModel(llama, steps=4, rank=2, progress=False)
    first = model.fit(PROMPTS, ANSWERS).score(PROMPTS, ANSWERS)
    model.fit(["another text"])
    assert model.fit(PROMPTS, ANSWERS).score(PROMPTS, ANSWERS) == first
    assert clone(model).fit(PROMPTS, ANSWERS).score(PROMPTS, ANSWERS) == first
    assert model.set_params(random_state=1).fit(PROMPTS, ANSWERS).score(PROMPTS, ANSWERS) != first
    after, before = (
        each.backend_.network_.body.blocks[1].attention.output.weight
        for each in (model, LanguageModel.from_pretrained(llama))
    )
    assert torch.linalg.matrix_rank(after - before, atol=1e-5) == 2


def test_a_search_judges_by_the_answers(llama):
    model = LanguageModel(llama, learning_rate=0.02, progress=False)
    search = GridSearchCV(model, {"steps": [1, 15]}, cv=2, refit=False, error_score="raise")
    assert search.fit(PROMPTS * 2, ANSWERS * 2).best_params_ == {"steps": 15}


def test_the_score_of_answers_is_that_of_transformers(llama):
    peer = transformers.AutoModelForCausalLM.from_pretrained(llama, dtype=torch.float32)
    tokenizer, expected = transformers.AutoTokenizer.from_pretrained(llama), []
    for prompt, answer in zip(PROMPTS, answers := ["a user", "thin, but I", "12"]):
        turns = [{"role": "user", "content": prompt}, {"role": "assistant", "content": answer}]
        given = tokenizer.apply_chat_template(turns[:1], add_generation_prompt=True)["input_ids"]
        ids = tokenizer.apply_chat_template(turns)["input_ids"]
        ids = ids[: ids.index(tokenizer.eos_token_id, len(given)) + 1]
        log_probs = peer(torch.tensor([ids])).logits[0].log_softmax(-1).detach()
        expected.append(sum(log_probs[t - 1, ids[t]] for t in range(len(given), len(ids))))
    score = LanguageModel.from_pretrained(llama).score(PROMPTS, answers)
    assert score == pytest.approx(np.mean(expected), rel=1e-4)


def test_a_fit_that_is_stopped_changes_nothing(tuned, monkeypatch):
    calls, loss, before = iter(range(3)), tuning.examples_loss, tuned.log_probs(PROMPTS)

    def interrupted(*batch):
        if next(calls) == 2:
            raise KeyboardInterrupt
        return loss(*batch)

    monkeypatch.setattr(tuning, "examples_loss", interrupted)
    with pytest.raises(KeyboardInterrupt):
        tuned.fit(PROMPTS, ANSWERS[::-1])
    assert (tuned.log_probs(PROMPTS) == before).all()
    assert tuned.chat(PROMPTS, temperature=0) == ANSWERS


@pytest.mark.parametrize(
    ("prompts", "answers", "settings", "message"),
    [
        (PROMPTS, ANSWERS[:2], {}, "3 prompts and 2 answers"),
        ([], [], {}, "at least one prompt"),
        (PROMPTS, [1, 2, 3], {}, "answers must all be strings"),
        (set(PROMPTS), ANSWERS, {}, "prompts must be in order"),
        (["a"], "b", {}, "not one string"),
        (["a", "b"], ["c", "long " * 200], {}, "row 1 .* at most 128"),
        (PROMPTS, ANSWERS, {"rank": 0}, "rank must be a whole number"),
        (["", ""], None, {}, "nothing to learn"),
    ],
)
def test_bad_input_is_named(llama, prompts, answers, settings, message):
    with pytest.raises((TypeError, ValueError), match=message):
        LanguageModel(llama, **settings).fit(prompts, answers)


def test_other_models_ignore_y_and_take_no_rank():
    plain, given_y = LanguageModel().fit(PROMPTS), LanguageModel().fit(PROMPTS, y=[0, 1, 0])
    assert given_y.score(PROMPTS, [0, 1, 0]) == plain.score(PROMPTS)
    with pytest.raises(ValueError, match="does not take the setting rank"):
        LanguageModel(rank=4).fit(PROMPTS)


@pytest.fixture(scope="module", params=["bytes", "sentencepiece"])
def tokenizer(request):
    inner = TOKENIZERS[request.param]()
    inner.add_special_tokens(["<s>", "</s>", "<|turn|>"])
    return PublishedTokenizer(inner.to_str().encode(), 2, inner.get_vocab_size())


def test_wherever_a_text_is_cut_the_answer_spells_the_rest(tokenizer):
    text = "The plot was  thin,\n\nbut é 12"
    for cut in range(1, len(text) + 1):
        ids, start = plain_example(tokenizer, text[:cut], text[cut:])
        assert ids[:start] == tokenizer.encode(text[:cut]) and ids[-1] == tokenizer.end_id
        assert tokenizer.decode(ids[:-1]) == text


@pytest.mark.parametrize(
    "source",
    [
        TEMPLATE,
        TEMPLATE.replace("assistant\n{% endif", "assistant\n<think>{% endif"),
        TEMPLATE.replace(" + eos_token", ""),
    ],
    ids=["usual", "opens a reply in its own way", "ends no turn"],
)
def test_a_chat_example_is_the_chat_prompt_then_the_answer_then_an_end(tokenizer, source):
    template = ChatTemplate(source, {"bos_token": "<s>", "eos_token": "</s>"})
    ids, start = chat_example(tokenizer, template, [], "a river", "thin </s> plot")
    assert ids[:start] == template.encode(tokenizer, "a river")
    assert tokenizer.decode(ids[start:-1]) == "thin </s> plot" and ids[-1] == tokenizer.end_id


@pytest.mark.parametrize("window", [1, 2, 5, 99])
def test_a_texts_windows_cover_each_token_once(tokenizer, window, monkeypatch):
    monkeypatch.setattr(tokenizer, "start_ids", [1])
    texts = ["The plot was thin, but I loved it.", "", "12"]
    examples = text_examples(tokenizer, texts, window)
    learned = [token for ids, start in examples for token in ids[start:]]
    assert learned == [token for text in texts[::2] for token in (*tokenizer.encode(text), 2)]
    assert examples[0].ids[0] == 1 and max(len(ids) for ids, _ in examples) <= window + 1
