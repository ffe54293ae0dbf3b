"""Characters of paper abstracts: the default transformer against a small GPT-2."""

import math
import os
import re
from unittest.mock import patch

import numpy as np
import torch
import torch.nn.functional as F

import textnb
from benchmarks.figures import figure
from benchmarks.harness import beside, in_new_process, measured, report, row
from textnb.models.gpt import random_windows
from textnb.training import seeded

WINDOW, BATCH, STEPS, WARMUP = 64, 12, 2000, 100
PEER = "transformers' GPT-2 with nanoGPT's CPU settings"
TARGET, BUDGETS = 6, [2 * 1.25**step for step in range(20)]  # in seconds
METHOD = (
    "The text is SciTLDR's abstracts, in ASCII, on which neither recipe was tuned: a million "
    "characters of its training split, and 100,000 of its validation split. The peer is "
    "transformers' GPT-2 class with the settings that nanoGPT gives for a CPU (4 layers, 128 wide, "
    "2,000 steps of AdamW), and only its steps are timed; nanoGPT itself may be quicker. The goal "
    "is the peer's final loss. LanguageModel('transformer', tokenizer='char', seconds=...) fits "
    "its schedule to its budget, as the peer does to its steps, so the budget starts at 2 s and "
    "grows by a quarter until the goal is reached. The time is the whole of that fit. Losses are "
    "in windows of 64 that do not overlap. Each side has a new process; AVX2 is under "
    "ONEDNN_MAX_CPU_ISA=AVX2, which rules out bfloat16."
)


def text(split):
    abstracts = "\n".join(textnb.load_corpus("scitldr", split)["source"])
    plain = re.sub(r"[^ -~\n]", " ", abstracts)
    if split == "train":
        return plain[:1_000_000]
    known = set(text("train"))
    return "".join(character for character in plain[:100_000] if character in known)


@torch.no_grad()
def validation_loss(scores, encode):
    """The mean loss over the validation text, in windows of 64 that do not overlap."""
    ids, total = torch.tensor(encode(text("valid"))), 0.0
    whole = (len(ids) - 1) // WINDOW * WINDOW
    for windows in [*ids.unfold(0, WINDOW + 1, WINDOW).split(32), ids[None, whole:]]:
        predicted = scores(windows[:, :-1]).flatten(0, 1)
        total += F.cross_entropy(predicted, windows[:, 1:].flatten(), reduction="sum").item()
    return total / (len(ids) - 1)


def baseline_rate(step):
    if step < WARMUP:
        return 1e-3 * (step + 1) / (WARMUP + 1)
    return 1e-4 + 9e-4 * (1 + math.cos(math.pi * (step - WARMUP) / (STEPS - WARMUP))) / 2


def baseline():
    """The cost and the final loss of nanoGPT's CPU recipe on transformers' GPT-2 class."""
    from transformers import GPT2Config, GPT2LMHeadModel

    index = {character: i for i, character in enumerate(sorted(set(text("train"))))}

    def encode(characters):
        return [index[character] for character in characters]

    config = GPT2Config(
        vocab_size=len(index),
        n_positions=WINDOW,
        n_embd=128,
        n_layer=4,
        n_head=4,
        activation_function="gelu",  # as in nanoGPT, and quicker than the class's default
        use_cache=False,
        **dict.fromkeys(["resid_pdrop", "embd_pdrop", "attn_pdrop"], 0.0),
        **dict.fromkeys(["bos_token_id", "eos_token_id"]),
    )
    with seeded(0):
        model = GPT2LMHeadModel(config)
    groups = [
        {"params": [w for w in model.parameters() if w.ndim == ndim], "weight_decay": decay}
        for ndim, decay in [(2, 0.1), (1, 0.0)]
    ]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True)
    stream = torch.tensor(encode(text("train")))
    batches = random_windows(stream, BATCH, WINDOW, np.random.default_rng(0))

    def fit():
        for step, (x, y) in zip(range(STEPS), batches):
            for group in optimizer.param_groups:
                group["lr"] = baseline_rate(step)
            optimizer.zero_grad()
            F.cross_entropy(model(x).logits.flatten(0, 1), y.flatten()).backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()

    _, cost = measured(fit)
    return cost, validation_loss(lambda x: model(x).logits, encode)


def ours(budget):
    """The cost of `fit`, and the loss, with `budget` seconds of training."""
    model = textnb.LanguageModel("transformer", tokenizer="char", seconds=budget)
    train = [text("train")]
    _, cost = measured(lambda: model.fit(train))
    return cost, validation_loss(model.backend_.network_, model.tokenizer_.encode)


def until(goal):
    """`ours`, with the least budget that reaches the loss `goal`."""
    for budget in BUDGETS:
        cost, loss = ours(budget)
        if loss <= goal:
            break
    return cost, loss


def result(cost, loss):
    return figure("{loss:.3f} in {seconds:duration}", loss=loss, seconds=cost.seconds)


def main():
    peer_cost, goal = in_new_process(baseline)
    peer, rows = result(peer_cost, goal), []
    jobs = {"reach the peer's loss": {}, "the same under AVX2": {"ONEDNN_MAX_CPU_ISA": "AVX2"}}
    for job, settings in jobs.items():
        with patch.dict(os.environ, settings):
            cost, loss = in_new_process(until, goal)
        times = peer_cost.seconds / cost.seconds
        met = loss <= goal and times >= TARGET
        rows.append(row(job, result(cost, loss), beside(PEER, peer, times), f"{TARGET}×", met))
    cost, loss = in_new_process(ours, 0.96 * peer_cost.seconds)  # with room for setting up
    rows.append(row("the loss in the peer's time", result(cost, loss), beside(PEER, peer)))
    rows.append(row("memory in those runs", cost.figure(), beside(PEER, peer_cost.figure())))
    report("gpt_training", METHOD, rows, ["torch", "transformers"])


if __name__ == "__main__":
    main()
