import itertools
from typing import NamedTuple

import numpy as np
import pytest
from scipy.special import log_softmax

from textnb import decoding

END = 0


def random_model(seed, vocab_size=4):
    """A model whose scores depend on the whole text, which it remembers only through its state."""
    table = np.random.default_rng(seed).normal(size=(101, vocab_size)) * 2

    def step(ids, state):
        state = {"hash": (state["hash"] * 7 + ids[:, -1] + 1) % 101}
        return table[state["hash"]], state

    return step


def start(*hashes):
    return [[1]] * len(hashes), {"hash": np.array(hashes)}


def log_prob(step, tokens):
    ids, state = start(0)
    ids, total = np.array(ids), 0.0
    for token in tokens:
        scores, state = step(ids, state)
        total += log_softmax(scores[0])[token]
        ids = np.append(ids, [[token]], axis=1)
    return total


def test_beam_search_does_not_take_the_first_finished_beam():
    table = np.log(np.array([[0.3, 0.7, 0], [0.2, 0, 0.8], [1, 0, 0]]) + 1e-300)

    def step(ids, state):
        return table[[ids.shape[1] - 1] * len(ids)], state

    for penalty in (0, 1):
        settings = {"max_tokens": 3, "end": END, "beams": 2, "length_penalty": penalty}
        [[best, _]] = decoding.beam_hypotheses(step, [[END]], **settings)
        assert best.ids == [1, 2]
        assert np.exp(best.log_prob) == pytest.approx(0.56)


@pytest.mark.parametrize("penalty", [0, 0.6, 1])
@pytest.mark.parametrize("seed", range(4))
def test_wide_beams_find_what_trying_every_text_finds(seed, penalty):
    step = random_model(seed)
    texts = [text for n in range(5) for text in itertools.product([1, 2, 3], repeat=n)]

    def score(text):
        ended = (*text, END)[:4]
        return log_prob(step, ended) / len(ended) ** penalty

    settings = {"max_tokens": 4, "end": END, "beams": 200, "length_penalty": penalty}
    assert decoding.beam_search(step, *start(0), **settings) == [list(max(texts, key=score))]


@pytest.mark.parametrize("seed", range(5))
def test_a_row_decodes_the_same_alone_and_in_a_batch(seed):
    step, limits = random_model(seed, vocab_size=9), [7, 0, 2, 12]
    for search in (decoding.greedy, decoding.beam_search):
        together = search(step, *start(0, 1, 2, 3), max_tokens=limits, end=END)
        alone = [search(step, *start(i), max_tokens=n, end=END)[0] for i, n in enumerate(limits)]
        assert together == alone


def test_one_beam_and_the_narrowest_samplers_are_greedy():
    step, prompts = random_model(0, vocab_size=20), start(*range(10))
    expected = decoding.greedy(step, *prompts, max_tokens=9, end=END)
    assert decoding.beam_search(step, *prompts, max_tokens=9, end=END, beams=1) == expected
    for setting in ({"top_k": 1}, {"top_p": 1e-9}, {"temperature": 1e-320}):
        assert decoding.sample(step, *prompts, max_tokens=9, end=END, **setting) == expected


def test_samples_follow_the_distribution_and_the_seed():
    scores = np.array([-np.inf, *np.log([0.6, 0.3, 0.1])])

    def draw(seed):
        def step(ids, state):
            return np.tile(scores, (len(ids), 1)), state

        return np.ravel(decoding.sample(step, [[0]] * 5000, max_tokens=1, random_state=seed))

    assert np.bincount(draw(0)) / 5000 == pytest.approx([0, 0.6, 0.3, 0.1], abs=0.025)
    assert (draw(0) == draw(0)).all() and (draw(0) != draw(1)).any()


def test_filters_match_those_of_transformers():
    import torch
    from transformers import TemperatureLogitsWarper, TopKLogitsWarper, TopPLogitsWarper

    expected = scores = torch.tensor(np.random.default_rng(0).normal(size=(20, 50)))
    for warp in (TemperatureLogitsWarper(0.7), TopKLogitsWarper(12), TopPLogitsWarper(0.8)):
        expected = warp(None, expected)
    assert np.allclose(decoding.probabilities(scores, 0.7, 12, 0.8), expected.softmax(-1))


def test_top_k_keeps_exactly_k_of_tied_tokens():
    assert decoding.probabilities(np.zeros(4), top_k=2).tolist() == [0.5, 0.5, 0, 0]
    assert decoding.probabilities(np.zeros(4), top_k=99).tolist() == [0.25] * 4


def test_a_named_tuple_keeps_its_type_when_rows_are_selected():
    class State(NamedTuple):
        hidden: np.ndarray
        layers: list

    picked = decoding.select_rows(State(np.arange(3), [np.arange(3) * 2]), np.array([2, 0]))
    assert picked.hidden.tolist() == [2, 0] and picked.layers[0].tolist() == [4, 0]


@pytest.mark.parametrize(
    "setting",
    [
        {"temperature": -1},
        {"temperature": float("nan")},
        {"top_k": 0},
        {"top_k": 0.5},
        {"top_p": 0},
        {"top_p": 40},
        {"max_tokens": -1},
        {"max_tokens": None},
    ],
)
def test_a_bad_setting_is_named(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        decoding.sample(random_model(0), *start(0), **{"max_tokens": 3} | setting)


def test_nan_scores_are_refused():
    with pytest.raises(ValueError, match="NaN"):
        decoding.greedy(lambda ids, state: (np.full((1, 3), np.nan), state), [[0]], max_tokens=1)


def test_streaming_never_shows_half_a_character():
    def decode(ids):
        return bytes(ids).decode(errors="replace")

    data = "a 日本語 🙂".encode()
    for cut in range(len(data) + 1):
        pieces = map(decoding.Continuation(decode).add, data[:cut])
        assert "".join(pieces) == data[:cut].decode(errors="ignore")
