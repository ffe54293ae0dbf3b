"""The quick search for T5, against transformers' `generate` on each sentence alone."""

import random
from itertools import takewhile

import pytest
import torch
import transformers

from textnb.hub import t5
from textnb.hub.beams import is_plain_t5
from textnb.hub.rewriter import search

END = 1
PLAIN = {"early_stopping": False, "do_sample": False, "max_length": None}


def random_t5(**settings):
    """A network whose choices depend on what it has read, and that stops at many lengths."""
    torch.manual_seed(0)
    sizes = {"d_model": 16, "d_kv": 8, "d_ff": 24, "num_layers": 2, "num_heads": 3}
    config = transformers.T5Config(vocab_size=12, decoder_start_token_id=0, **sizes, **settings)
    network = transformers.T5ForConditionalGeneration(config).eval()
    for name, weight in network.named_parameters():
        if "layer_norm" not in name:
            weight.data.normal_(std=0.4)
    return network


def alone(network, ids, limit, settings):
    y = network.generate(torch.tensor([ids]), max_new_tokens=limit + 1, **settings)[0, 1:]
    return list(takewhile(END.__ne__, y.tolist()))[:limit]


@pytest.mark.parametrize(
    ("beams", "length_penalty", "design"),
    [
        (1, 1, {}),
        (4, 1.0, {}),
        (2, 2.0, {}),
        (3, 0.5, {"feed_forward_proj": "gated-gelu", "tie_word_embeddings": False}),
        (7, 1.0, {"num_decoder_layers": 1}),  # twice seven is more than the vocabulary
    ],
)
def test_a_batch_gives_what_generate_gives_alone(beams, length_penalty, design):
    network, rng = random_t5(**design), random.Random(0)
    x = [[*rng.choices(range(2, 12), k=rng.randrange(20)), END] for _ in range(12)]
    limits = [rng.randrange(1, 20) for _ in x]
    settings = PLAIN | {"num_beams": beams, "length_penalty": length_penalty}
    assert is_plain_t5(network, settings)
    expected = [alone(network, ids, limit, settings) for ids, limit in zip(x, limits)]
    assert len(set(map(tuple, expected))) > 3
    assert search(network, x, limits, **settings) == expected


def test_a_processor_without_onednn_finds_the_same(monkeypatch):
    network, x = random_t5(), [[3, 4, 5, END], [7, END], [9, 9, 2, 6, END]]
    settings = PLAIN | {"num_beams": 4, "length_penalty": 1.0}
    monkeypatch.setattr(t5, "_HAS_ONEDNN", False)
    assert search(network, x, [8] * 3, **settings) == [alone(network, i, 8, settings) for i in x]


def test_any_further_rule_is_left_to_generate():
    network, settings = random_t5(), PLAIN | {"num_beams": 2, "length_penalty": 1.0}
    for rule in [{"no_repeat_ngram_size": 1}, {"early_stopping": True}, {"suppress_tokens": [2]}]:
        assert not is_plain_t5(network, settings | rule)
    network.generation_config.forced_bos_token_id = 5
    assert search(network, [[3, END]], [4], **settings)[0][0] == 5
