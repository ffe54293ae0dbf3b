"""Lesson 20's checks accept sound answers, and name what is wrong with the usual mistakes."""

import pytest
import torch
import torch.nn.functional as F
from torch import nn

from textnb.lessons.search import exercises
from textnb.training import pad
from tools.mutants import edited, survivors


class PlacedTower(nn.Module):
    """Learned positions scale the embeddings, so no layer mixes positions."""

    def __init__(self, V, d=64):
        super().__init__()
        self.embedding, self.places = nn.Embedding(V, d), nn.Parameter(torch.ones(50, d))

    def forward(self, ids, mask):
        h = self.embedding(ids) * self.places[: ids.shape[1]] * mask[:, :, None]
        return h.sum(1) / h.sum(1).norm(dim=1, keepdim=True)


def train_placed_towers(german, english, V_german, V_english, steps):
    towers = nn.ModuleList([PlacedTower(V_german), PlacedTower(V_english)])
    optimizer = torch.optim.AdamW(towers.parameters(), lr=0.02)
    for rows in torch.randint(len(german), (steps, 128)):
        u, v = (f(*pad([side[i] for i in rows])) for f, side in zip(towers, (german, english)))
        F.cross_entropy(10 * u @ v.T, torch.arange(128)).backward()
        optimizer.step()
        optimizer.zero_grad()
    return tuple(towers.eval())


@pytest.mark.needs("multi30k")
@pytest.mark.parametrize("answer", [edited(exercises.train_towers), train_placed_towers])
def test_the_build_it_accepts_two_designs(answer):
    verdict = exercises.train_towers.check(answer)
    assert verdict.status == "right", verdict
    assert "shared words" in verdict._repr_html_()


LOSS = "F.cross_entropy(scores, own) + F.cross_entropy(scores.T, own)"


@pytest.mark.parametrize(
    ("old", "new", "failed"),
    [
        ("optimizer.zero_grad()", "pass", "cleared gradients"),
        ("for_texts.eval()", "for_texts", "evaluation mode"),
        ("sum(dim=2), dim=1)", "sum(dim=2), dim=0)", "length 1"),
        (".mT * real", ".mT", "padding"),
        ("(h * real)", "h", "padding"),
        ("z + self.convolution(z).relu()", "z", "order of the words"),
        (LOSS, "-scores.diag().mean()", "collapse"),
        ("english[row] for row in rows", "english[row] for row in sorted(rows)", "collapse"),
        ("optimizer.step()", "pass", "toy language"),
    ],
)
def test_the_build_it_names_each_mistake(old, new, failed):
    assert failed in exercises.train_towers.check(edited(exercises.train_towers, old, new)).message


def test_the_bug_is_mended_only_by_the_true_ranks():
    task, twice = exercises.fuse_scores, ".argsort(axis=1).argsort(axis=1)"
    assert task.check(edited(task)).status == "right"
    assert "comes first" in task.check(edited(task, twice, ".argsort(axis=1)")).message
    assert task.check(edited(task, "-scores", "scores")).status == "wrong"
    assert task.check(edited(task, " + 1\n", "\n")).status == "wrong"


def test_no_mutant_of_a_short_solution_passes():
    assert survivors(exercises) == set()
