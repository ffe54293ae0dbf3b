"""A library's work earns nothing, by whatever route, and honest work raises no alarm."""

import sys

import numpy as np
import pytest
import torch

from textnb.grading import Question
from textnb.grading.questions import UNDER_GRADER, run_case

PRELUDE = """
import functools, numpy as np, textnb, torch
from torch import nn
from sklearn.preprocessing import normalize, Normalizer
"""
TORCH = {"allow": ["torch"], "forbid": ["torch.nn.LSTM", "torch.softmax", "torch.Tensor.softmax"]}
X = np.ones((1, 2))


def status(source, test=lambda f: f(X) is None or None, **rules):
    names = {"__name__": "__main__", UNDER_GRADER: True}
    exec(PRELUDE + source, names)
    question = Question(1, **rules)
    question.hidden(1)(test)
    found, _ = run_case(question.cases[test.__name__], question.rules, names, seed=0)
    assert sys.getprofile() is None
    return found


@pytest.mark.parametrize(
    ("source", "rules"),
    [
        ("def f(x): return normalize(x)", {}),
        ("f = normalize", {}),
        ("f = functools.partial(normalize, norm='l1')", {}),
        ("f = Normalizer().transform", {}),
        ("class Mine(Normalizer): __call__ = Normalizer.transform\nf = Mine()", {}),
        ("g = normalize\ndef helper(x): return g(x)\nf = lambda x: helper(x)", {}),
        ("def f(x): return list(map(textnb.words, ['a']))", {}),
        ("def f(x): return getattr(__import__('te' + 'xtnb'), 'words')('a')", {}),
        ("def f(x):\n from torch import as_tensor as t\n return t(x)", {}),
        ("def f(x):\n try: return normalize(x)\n finally: return x", {}),
        ("def f(x): return nn.LSTM(2, 2)", TORCH),
        ("cell = nn.LSTM(2, 2)\ndef f(x): return cell(torch.ones(1, 2))", TORCH),
        ("def f(x): return torch.softmax(torch.tensor(x), 1)", TORCH),
        ("def f(x): return torch.tensor(x).softmax(1)", TORCH),
        ("g = torch.no_grad()(textnb.words)\ndef f(x): return g('a')", TORCH),
    ],
)
def test_borrowed_work_is_noticed(source, rules):
    assert status(source, **rules) == "borrowed"


@pytest.mark.parametrize(
    ("source", "rules"),
    [
        ("def f(x): return x / np.linalg.norm(x)\nnormalize(np.ones((1, 2)))", {}),
        ("def f(x, check=False): return normalize(x) if check else x", {}),
        ("def normalize(x): return x\ndef f(x): return normalize(x)", {}),
        ("def f(x):\n import torch, sklearn.base\n return 'torch.softmax(x)'", {}),
        ("def f(x): return textnb.load_corpus('negation', 'valid')", {}),
        ("def f(x): return textnb.words('a')", {"allow": ["textnb.words"]}),
        ("class LSTM(nn.Module):\n def forward(self, x): return x\nf = LSTM()", TORCH),
        ("def f(x): return nn.Linear(2, 2)(torch.ones(2)).exp()", TORCH),
        ("def f(x): return nn.functional.softmax(torch.ones(2), 0)", TORCH),
    ],
)
def test_honest_work_is_left_alone(source, rules):
    assert status(source, **rules) == "passed"


def test_what_the_test_itself_calls_or_passes_in_is_not_the_students():
    def test(f):
        assert f(lambda: torch.ones(2).sum().item()) == torch.tensor(2).item()

    assert status("def f(model): return model()", test) == "passed"


def test_a_students_notebook_shows_each_verdict_as_text():
    names = {"Question": Question, "half": lambda x: "<b>"}
    source = """
q = Question(1)
@q.public()
def it_halves(half):
    assert half(2) == 1, f"Got {half(2)}."
@q.public()
def it_doubles(double): pass
view = q.check()
"""
    exec(compile(source, "a cell of tests", "exec"), names)
    html = names["view"].html
    assert "✗ it halves" in html and "Got &lt;b&gt;." in html and "○ it doubles" in html
