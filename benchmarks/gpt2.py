"""GPT-2's weights in our transformer against transformers: logits, greedy text and speed."""

from functools import partial
from operator import eq
from statistics import median
from unittest.mock import patch

import torch
from transformers import AutoTokenizer, GPT2LMHeadModel

import textnb
from benchmarks.figures import figure
from benchmarks.generation import against, of_limit, passages, perplexity_row
from benchmarks.harness import report, row, timed
from textnb import decoding
from textnb.generate import compiled

NEW_TOKENS = 40
PROMPTS = ["The plot of this movie is", "In 1905, a clerk in Bern", "def mean(numbers):"]


def peer_generate(peer, tokenizer, prompt):
    inputs = tokenizer(prompt, return_tensors="pt")
    ids = peer.generate(**inputs, max_new_tokens=NEW_TOKENS, do_sample=False, pad_token_id=50256)[0]
    return tokenizer.decode(ids, skip_special_tokens=True), len(ids) - inputs.input_ids.shape[1]


def agreement(short, model, peer, tokenizer):
    review = textnb.load_corpus("imdb", "valid")["text"].iloc[0]
    ids = torch.tensor([model.tokenizer_.encode(review)[:256]])
    with torch.no_grad():
        gap = abs(model.backend_.step(ids.numpy())[0] - peer(ids).logits[:, -1].numpy()).max()
    texts = [peer_generate(peer, tokenizer, prompt)[0] for prompt in PROMPTS]
    same = sum(map(eq, model.generate(PROMPTS, NEW_TOKENS, temperature=0), texts))
    agreed = figure("{same} of {all} prompts", same=same, all=len(PROMPTS))
    return [
        row(
            f"{short}: largest gap in logits",
            figure("{gap:.1e}", gap=gap),
            "transformers",
            "1e-3",
            gap < 1e-3,
        ),
        row(f"{short}: the same greedy text", agreed, "transformers", "all", same == len(PROMPTS)),
    ]


@patch.object(compiled, "MOST_DRAFTED", 0)
def our_rate(model):
    def write(prompt):
        ids = [model.tokenizer_.encode(prompt)]
        return decoding.greedy(model.backend_.step, ids, max_tokens=NEW_TOKENS)

    write(PROMPTS[0])
    return median(NEW_TOKENS / timed(partial(write, prompt))[1] for prompt in PROMPTS)


def compare(name):
    model, int8 = (textnb.LanguageModel.from_pretrained(name, precision=p) for p in (None, "int8"))
    peer, tokenizer = GPT2LMHeadModel.from_pretrained(name), AutoTokenizer.from_pretrained(name)
    short = name.split("/")[1]
    rows = agreement(short, model, peer, tokenizer)
    runs = [timed(partial(peer_generate, peer, tokenizer, prompt)) for prompt in PROMPTS]
    peer_rate = median(tokens / seconds for (_, tokens), seconds in runs)
    for label, ours, target in [("float32", model, 1), ("int8", int8, 2)]:
        line = against(
            f"{short}: writing, {label}", rate := our_rate(ours), "transformers", peer_rate, target
        )
        rows.append(line | {"textnb": of_limit(rate, ours.backend_._held.panels.weights.nbytes)})
    texts = passages()["passage"]
    return [*rows, perplexity_row(f"{short}: ", model.perplexity(texts), int8.perplexity(texts))]


def main():
    report(
        "gpt2",
        "transformers is in float32. Logits are compared after one review. Speed is the median "
        f"over {len(PROMPTS)} prompts, each continued greedily by {NEW_TOKENS} tokens. Our drafts "
        "are off: these models soon repeat themselves, which would flatter them. The limit is an "
        "estimate, which a row can pass: the speed at which NumPy reads memory, over the bytes of "
        "the weights. Perplexity is on passages of XQuAD.",
        [*compare("distilbert/distilgpt2"), *compare("openai-community/gpt2")],
        ["numba", "torch", "transformers"],
    )


if __name__ == "__main__":
    main()
