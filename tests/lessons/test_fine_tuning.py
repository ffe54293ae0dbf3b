"""Lesson 23's checks accept sound answers, and name what is wrong with the usual mistakes."""

import random
from copy import deepcopy

import pytest
import torch
import torch.nn.functional as F
from torch import nn

from textnb.lessons.fine_tuning import exercises
from tools.mutants import edited, survivors


class Followed(nn.Module):
    """A block and an adapter with no norm, to stand in the block's place in a copy."""

    def __init__(self, block):
        super().__init__()
        self.block, self.down, self.up = block, nn.Linear(48, 16), nn.Linear(16, 48)
        self.up.weight.data.zero_()
        self.up.bias.data.zero_()

    def forward(self, *given):
        h = self.block(*given)
        return h + self.up(F.gelu(self.down(h)))


def tune_a_copy(network, prompts, answers, end, steps):
    model, rng = deepcopy(network).requires_grad_(False), random.Random(0)
    model.body.blocks = nn.ModuleList(map(Followed, model.body.blocks))
    optimizer = torch.optim.AdamW([w for w in model.parameters() if w.requires_grad], lr=0.02)
    for _ in range(steps):
        pairs = rng.choices(list(zip(prompts, answers)), k=32)
        x = [torch.tensor(p + a) for p, a in pairs]
        y = [torch.tensor([-100] * (len(p) - 1) + a + [end]) for p, a in pairs]
        x, y = (nn.utils.rnn.pad_sequence(z, True, fill) for z, fill in [(x, end), (y, -100)])
        F.cross_entropy(model(x).mT, y).backward()
        optimizer.step()
        optimizer.zero_grad()
    return model


@pytest.mark.parametrize("answer", [edited(exercises.tune_with_adapters), tune_a_copy])
def test_the_build_it_accepts_two_designs(answer):
    verdict = exercises.tune_with_adapters.check(answer)
    assert verdict.status == "right", verdict
    assert "new words right" in verdict._repr_html_()


@pytest.mark.parametrize(
    ("old", "new", "failed"),
    [
        ("nn.init.zeros_(up.weight)", "pass", "the network's own scores"),
        ("causal=True", "causal=False", "the network's own scores"),
        ("network.requires_grad_(False)", "network", "at most a tenth"),
        ("optimizer.zero_grad()", "pass", "cleared gradients"),
        ("flags[:, 1:]", "flags[:, :-1]", "two answers"),
        ("[1] * (len(a) + 1)", "[1] * len(a) + [0]", "to end them"),
        ("[0] * len(p)", "[1] * len(p)", "write the prompts"),
    ],
)
def test_the_build_it_names_each_mistake(old, new, failed):
    task = exercises.tune_with_adapters
    assert failed in task.check(edited(task, old, new)).message


def test_the_bug_is_mended_by_keeping_the_space_out_of_the_prompt():
    task, planted = exercises.as_example, ['A:"', 'A: "', "{prompt} {answer}", "{prompt}{answer}"]
    assert task.check(edited(task)).status == "right"
    assert "a name is learned whole" in task.check(edited(task, *planted)).message
    stripped = edited(task, *planted, "len(encode(prompt))", "len(encode(prompt.rstrip()))")
    assert task.check(stripped).status == "right"
    assert task.check(edited(task, "len(encode(prompt))", "0")).status == "wrong"


def test_no_mutant_of_a_short_solution_passes():
    assert survivors(exercises) == set()
