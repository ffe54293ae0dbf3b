"""Stops, the repetition penalty and batches of prompts, which every language model has."""

import random

import pandas as pd
import pytest

from textnb import CharTokenizer, LanguageModel
from textnb.decoding import Continuation
from textnb.models.gpt import GPT
from textnb.training import seeded

TEXTS = ["the cat sat on the mat, and the dog ran", "a bird sang. It flew"] * 3


@pytest.fixture(scope="module", params=["ngram", "rotary", "learned"])
def model(request):
    if request.param == "ngram":
        return LanguageModel(tokenizer="char", order=3).fit(TEXTS)
    letters = CharTokenizer.train(TEXTS)
    with seeded(0):
        network = GPT(letters.vocab_size, 16, 2, 2, window=32, positions=request.param)
    return LanguageModel.from_network(network, letters)


def test_a_text_ends_before_its_stop_however_it_is_cut_into_tokens():
    rng = random.Random(0)
    for _ in range(500):
        text, stop = ("".join(rng.choices("ab猫", k=rng.randint(1, n))) for n in (12, 3))
        data = text.encode()
        cuts = sorted({0, len(data), *rng.choices(range(len(data)), k=6)})
        tokens = [data[start:end] for start, end in zip(cuts, cuts[1:])]
        written = Continuation(lambda parts: b"".join(parts).decode(errors="replace"), (), [stop])
        pieces = [written.add(token) for token in tokens if not written.ended]
        assert "".join(pieces) + written.finish() == text.partition(stop)[0]


def test_a_stop_in_the_prompt_does_not_count_and_nothing_is_drawn_after_one(model, monkeypatch):
    new = model.generate("the cat", 20, temperature=0).removeprefix("the cat")
    stop, step, calls = new[3:5], model.backend_.step, []
    monkeypatch.setattr(model.backend_, "step", lambda *given: calls.append(1) or step(*given))
    pieces = model.stream("the cat", 20, temperature=0, stop=["the cat", stop])
    assert "".join(pieces) == new.partition(stop)[0] and len(calls) == new.index(stop) + 2


@pytest.mark.parametrize(
    "settings", [{"temperature": 0}, {"temperature": 0, "cache": False}, {"beams": 2}]
)
def test_a_batch_gives_what_each_prompt_gives_alone(model, settings):
    prompts = pd.Series(["the", "", "a bird s", "cat", TEXTS[0], "the"], index=range(6, 0, -1))
    settings = settings | {"max_tokens": 8, "stop": "t ", "repetition_penalty": 1.2}
    assert model.generate(prompts, **settings) == [model.generate(p, **settings) for p in prompts]
    assert model.generate([], **settings) == []


def test_a_sampled_batch_repeats_and_its_rows_differ(model):
    texts = model.generate(["the "] * 8, 10, random_state=1)
    assert texts == model.generate(["the "] * 8, 10, random_state=1) and len(set(texts)) > 1


def test_a_penalty_breaks_a_loop():
    model = LanguageModel(order=2).fit(["go go go go go go stop"])
    assert model.generate("go", 4, temperature=0) == "go go go go go"
    assert model.generate("go", 4, temperature=0, repetition_penalty=20) == "go stop"


def test_bad_settings_are_explained(model):
    for name, value in [("stop", ""), ("stop", [3]), ("repetition_penalty", 0), ("warmth", 1)]:
        with pytest.raises((ValueError, TypeError), match=name):
            model.generate("the", **{name: value})
    with pytest.raises(ValueError, match="no chat template"):
        model.chat("Hello")
