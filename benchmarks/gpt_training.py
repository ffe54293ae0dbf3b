"""Characters of paper abstracts: the default transformer against a GPT-2 with nanoGPT's settings."""

import math
import os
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
    """The mean loss over the whole last tenth, in windows of 64 that do not overlap."""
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
    return cost, validation_loss(model.backend_.network, model.tokenizer_.encode)


def ours_without_bfloat16(budget):
    """`ours`, in a new process that is held to the instructions of an older laptop."""
    with patch.dict(os.environ, ONEDNN_MAX_CPU_ISA="AVX2"):
        return in_new_process(ours, budget)


def main():
    peer_cost, peer_loss = in_new_process(baseline)
    peer, budget = f"nanoGPT's recipe: {peer_loss:.3f} in {peer_cost}", peer_cost.seconds

    def milestone_row(job, cost, loss):
        ratio = budget / cost.seconds
        met = loss <= MILESTONE and ratio >= 6
        return row(job, f"{loss:.3f} in {cost}", f"{peer} ({ratio:.1f}×)", "6×", met)

    job = f"Tiny Shakespeare: a loss of {MILESTONE} or less"
    rows = [
        milestone_row(job, *in_new_process(ours, SHORT_RUN * budget)),
        milestone_row("the same under AVX2", *ours_without_bfloat16(SHORT_RUN * budget)),
    ]
    cost, loss = in_new_process(ours, FULL_RUN * budget)
    job, met = "Tiny Shakespeare: the loss in the recipe's time", cost.seconds <= budget
    rows.append(row(job, f"{loss:.3f} in {cost}", peer, f"{FINAL:.2f}", met and loss <= FINAL))
    report(
        "gpt_training",
        "The baseline is nanoGPT's CPU recipe (4 layers, 128 wide, 2,000 steps of AdamW) run on "
        "transformers' GPT-2 class, with only its steps timed. textnb's figures time the whole of "
        "LanguageModel('transformer', tokenizer='char', seconds=...).fit, one run for each budget. "
        "Losses are over the whole last tenth, in windows of 64 that do not overlap; the default "
        "recipe was tuned on that split. Each run is a new process; AVX2 is one under "
        "ONEDNN_MAX_CPU_ISA=AVX2. "
        f"This CPU's widest instructions are {torch.backends.cpu.get_cpu_capability()}.",
        rows,
        ["torch", "transformers"],
    )


if __name__ == "__main__":
    main()
