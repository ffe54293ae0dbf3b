import math

import torch

import textnb
from exams.working import (
    Draw,
    added,
    agreed,
    listed,
    num,
    require,
)
from textnb.lessons.search import exercises


def bm25(draw: Draw) -> str:
    texts, df, c, ratio = (
        draw.one(19, 49, 99),
        draw.step(2, 6),
        draw.step(2, 4),
        draw.one(0.6, 1.4, 1.8),
    )
    L = round(10 * ratio)
    corpus = ["fee " * c + "x " * (L - c), "x " * (20 - L), *["fee " + "x " * 9] * (df - 1)]
    corpus += ["x " * 10] * (texts - len(corpus))
    idf, K = math.log((texts + 1) / (df + 0.5)), 1.5 * (0.25 + 0.75 * ratio)
    found = textnb.TextIndex("bm25").fit(corpus).search("fee", n=df).set_index("row")
    return f"""BM25 gives a text idf × c / (c + K) for a term, where idf = log((n + 1) / (df + 0.5))
        and K = 1.5 × (0.25 + 0.75 × L / mean L). "fee" is in {df} of {texts} texts, whose mean
        length is 10.
    Find: What is its idf?
    Key: log({texts + 1} / {num(df + 0.5)}) = {num(idf)}.
    Find: A text of {L} terms holds it {c} times. What does that text score for the query "fee"?
    Key: K = {num(K)}, so {num(idf)} × {c} / {num(c + K)} =
        {num(agreed(found["score"][0], idf * c / (c + K)))}.
    Why: Why does BM25 usually prefer a text with both words of a query to one with fifty copies of
        one?
    Key: The share c / (c + K) saturates, so no number of repeats earns more than one idf. A second
        term brings an idf of its own."""


def scoring_a_search(draw: Draw) -> str:
    ranks = sorted(draw.steps(3, 1, 8))
    terms = [hits / rank for hits, rank in enumerate(ranks, 1)]
    precision = agreed(
        exercises.average_precision.reference(list(range(1, 11)), {*ranks, 99}), sum(terms) / 4
    )
    return f"""A query has four right texts. A search puts three of them at the ranks
        {listed(ranks)}, and never finds the fourth.
    Find: What is its recall@5, and the reciprocal rank of its first right text?
    Key: {sum(rank <= 5 for rank in ranks)} / 4 = {num(sum(rank <= 5 for rank in ranks) / 4)}, and 1
        / {ranks[0]} = {num(1 / ranks[0])}.
    Find: Take the precision at each right text, with 0 for the missing one. What is their mean?
    Key: ({added(terms)} + 0) / 4 = {num(precision)}.
    Why: The test queries were written by people who were looking at the right text. Which kind of
        search does that flatter, and why?
    Key: Search by words. They borrow the text's own words, which real users have not seen."""


def a_contrastive_loss(draw: Draw) -> str:
    own, other = draw.step(0.6, 0.9, 0.1), draw.step(0.2, 0.5, 0.1)
    tau, B = draw.one(0.1, 0.2), draw.one(8, 16, 32)
    cosines = torch.full((B, B), other).fill_diagonal_(own)
    ratio = math.exp((other - own) / tau)
    loss = agreed(
        exercises.loss_without_twins.reference(cosines, torch.eye(B), torch.arange(B), tau),
        math.log(1 + (B - 1) * ratio),
    )
    return f"""A batch has {B} pairs of a query and a text. A query's cosines are divided by τ =
        {num(tau)}, and its contrastive loss is the cross-entropy of the results.
    Find: What is the loss if every text and query gets the same vector?
    Key: Each text has the chance 1/{B}: log {B} = {num(math.log(B))}.
    Find: What is it if a query has the cosine {num(own)} with its own text, and {num(other)} with
        every other?
    Key: A wrong text has exp({num((other - own) / tau)}) = {num(ratio)} times the right one's
        chance, so log(1 + {B - 1} × {num(ratio)}) = {num(loss)}.
    Why: Why not just train each query to be near its own text?
    Key: Giving every text the same vector would do that perfectly. The negatives prevent this
        collapse."""


def fusing_ranks(draw: Draw) -> str:
    first, second = [1, draw.step(15, 40, 5)], draw.steps(2, 3, 8)
    points = [sum(1 / (60 + rank) for rank in ranks) for ranks in (first, second)]
    require(points[1] > points[0] and 1 + 1 / first[1] > sum(1 / rank for rank in second))
    plain = [sum(1 / rank for rank in ranks) for ranks in (first, second)]
    return f"""Two searches give text A the ranks {listed(first)}, and text B {listed(second)}. In
        fusion, each search gives a text 1 / (60 + rank) points.
    Find: Which text comes first?
    Key: B, with {num(points[1])} against {num(points[0])}.
    Find: Which would come first without the 60?
    Key: A, with {num(plain[0])} against {num(plain[1])}.
    Why: Why fuse ranks rather than add the scores of BM25 and the cosine?
    Key: They are on different scales. BM25 has no upper limit and grows with the query, so it would
        swamp the cosine."""
