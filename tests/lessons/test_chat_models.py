"""Lesson 21's checks accept sound answers, and name what is wrong with the usual mistakes."""

import pytest
import torch
import torch.nn.functional as F
from torch import nn

from textnb.lessons.chat_models import exercises
from textnb.models.llama import Llama
from tools.mutants import edited, survivors


def rms(h):
    return h / (h.pow(2).mean(-1, keepdim=True) + 1e-6).sqrt()


class Halves(nn.Module):
    """Norms with no scale, rotary by halves, PyTorch's attention, and positions from the mask."""

    def __init__(self, V, d=48):
        super().__init__()
        shapes = {"q": (d, d), "kv": (d, 32), "o": (d, d), "up": (d, 192), "down": (96, d)}
        self.embedding, self.head = nn.Embedding(V, d), nn.Linear(d, V, bias=False)
        self.layers = nn.ModuleList(
            nn.ModuleDict({name: nn.Linear(*shape, bias=False) for name, shape in shapes.items()})
            for _ in range(2)
        )

    def forward(self, ids, mask):
        (B, T), h = ids.shape, self.embedding(ids)
        theta = mask.cumsum(1)[:, None, :, None] * 100 ** -(torch.arange(8) / 8)
        allowed = torch.ones(T, T, dtype=torch.bool).tril() & mask[:, None, None]

        def turn(x):
            a, b = x.chunk(2, -1)
            return torch.cat(
                [a * theta.cos() - b * theta.sin(), a * theta.sin() + b * theta.cos()], -1
            )

        for layer in self.layers:
            q = layer["q"](rms(h)).view(B, T, 3, 16).transpose(1, 2)
            k, v = layer["kv"](rms(h))[:, None].expand(B, 3, T, 32).chunk(2, -1)
            o = F.scaled_dot_product_attention(turn(q), turn(k), v, allowed)
            h = h + layer["o"](o.transpose(1, 2).flatten(2))
            gate, passed = layer["up"](rms(h)).chunk(2, -1)
            h = h + layer["down"](F.silu(gate) * passed)
        return self.head(rms(h))


def train_padded_on_the_left(conversations, V, steps):
    model = Halves(V)
    optimizer = torch.optim.AdamW(model.parameters(), lr=0.004)
    for rows in torch.randint(len(conversations), (steps, 32)).tolist():
        ids = torch.tensor([([-1] * 15 + conversations[row])[-15:] for row in rows])
        real = ids[:, :-1] >= 0
        F.cross_entropy(model(ids[:, :-1] * real, real)[real], ids[:, 1:][real]).backward()
        optimizer.step()
        optimizer.zero_grad()
    return model


@pytest.mark.parametrize("answer", [edited(exercises.train_chat_model), train_padded_on_the_left])
def test_the_build_it_accepts_two_designs(answer):
    verdict = exercises.train_chat_model.check(answer)
    assert verdict.status == "right", verdict
    assert "reverse" in verdict._repr_html_()


@pytest.mark.parametrize(
    ("old", "new", "failed"),
    [
        ("optimizer.zero_grad()", "pass", "cleared gradients"),
        ("nn.Linear(d, V, bias=False)", "nn.Linear(d, V)", "no bias"),
        (
            "self.norm, self.head = nn.RMSNorm",
            "self.norm, self.head = nn.LayerNorm",
            "no layer norm",
        ),
        ("t <= t[:, None]", "t >= 0", "sees the future"),
        ("o.transpose(1, 2).flatten(2)", "o.reshape(h.shape)", "sees the future"),
        (" & mask[:, None, None, :]", "", "padding on the left"),
        ("rotate(keys, turns)", "keys", "padding on the left"),
        ("-1e9", "-torch.inf", "padding on the left"),
        ("batch[:, 1:]", "batch[:, :-1]", "by heart"),
        ("optimizer.step()", "pass", "by heart"),
    ],
)
def test_the_build_it_names_each_mistake(old, new, failed):
    task = exercises.train_chat_model
    assert failed in task.check(edited(task, old, new)).message


def test_the_build_it_refuses_the_lessons_own_llama():
    assert "your own" in exercises.train_chat_model.check(lambda _, V, steps: Llama(V)).message


def test_the_bug_is_mended_only_by_a_copy_of_the_cache():
    task, asked = exercises.ask_each, "torch.tensor([question]), own"
    assert task.check(edited(task)).status == "right"
    for shared in ("cache", "list(cache)"):
        assert (
            "alone"
            in task.check(edited(task, asked, f"torch.tensor([question]), {shared}")).message
        )
    again = edited(task, asked, "torch.tensor([passage + question])")
    assert "read once" in task.check(again).message


def test_no_mutant_of_a_short_solution_passes():
    # A common factor cancels, and runs that are covered backwards overlap just as much.
    same = ("blank.sum(dim=0)", "start - step")
    assert [line for line in survivors(exercises) if not any(part in line for part in same)] == []
