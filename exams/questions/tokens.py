import numpy as np

import textnb
from exams.working import Draw, agreed, listed, num, require
from textnb.lessons.tokens import exercises


def zipfs_law(draw: Draw) -> str:
    top, rank, least = (
        draw.step(20_000, 90_000, 10_000),
        draw.one(20, 40, 50, 80),
        draw.one(5, 10, 25),
    )
    return f"""A corpus follows Zipf's law exactly: a word's count is inversely proportional to its
        rank. Its commonest word occurs {num(top)} times.
    Find: How often does the word of rank {rank} occur?
    Key: {num(top)} / {rank} = {num(top / rank)}.
    Find: How many words occur at least {least} times?
    Key: Those up to the rank {num(top)} / {least} = {num(top / least)}.
    Why: Would ten times the text rid a word tokenizer of rare and unknown words? Explain.
    Key: No. The words that were rare gain examples, but the tail has no end: new words come in that
        are as rare as those were."""


def byte_pair_merges(draw: Draw) -> str:
    low, lot, slow = draw.step(5, 9), draw.step(2, 9), draw.step(2, 4)
    require(lot != low + slow)
    tokenizer = textnb.BPETokenizer.train(["low"] * low + ["lot"] * lot + ["slow"] * slow, 258)
    first, second = (token.decode() for token in tokenizer.vocabulary[256:258])
    cut = ", ".join(tokenizer.decode([i]) for i in tokenizer.encode("slowlot"))
    return f"""Byte-pair encoding is trained on three pieces: "low" {low} times, "lot" {lot} times
        and "slow" {slow} times.
    Find: Count the pairs of letters. What is the first merge?
    Key: l+o {low + lot + slow}, o+w {low + slow}, o+t {lot}, s+l {slow}. The first merge makes
        "{first}".
    Find: What is the second merge, and how do the two cut "slowlot"?
    Key: Now lo+w has {low + slow}, lo+t {lot} and s+lo {slow}, so it makes "{second}". The cut is
        {cut}.
    Why: Why does this tokenizer need no token for unknown text, even in a script that it never saw?
    Key: Its vocabulary starts with all 256 bytes, and any text is a string of bytes. Merges only
        shorten that spelling."""


def coverage(draw: Draw) -> str:
    counts = sorted(draw.steps(6, 2, 60, 2), reverse=True)
    total, share = sum(counts), draw.one(0.8, 0.9)
    running = np.cumsum(counts)
    size = agreed(
        exercises.words_needed.reference(dict(zip("abcdef", counts)), share),
        (running < share * total).sum() + 1,
    )
    require(size < 6 and share * total not in running)
    return f"""A tiny corpus has six different words, which occur {listed(counts)} times. A
        vocabulary keeps the commonest, and calls the others unknown.
    Find: How many words must it keep to cover {share:.0%} of the tokens?
    Key: That is {num(share * total)} of {total} tokens. The running totals are {listed(running)},
        so {size} words.
    Find: What share of the tokens is then unknown?
    Key: {total - running[size - 1]} / {total} = {num(1 - running[size - 1] / total)}.
    Why: On new text from the same source, will the unknown share tend to be higher or lower? Why?
    Key: Higher. New text also holds words that the corpus lacked, and the vocabulary was chosen to
        suit this very corpus."""


def the_cost_of_a_script(draw: Draw) -> str:
    letters, spaces, per_token = draw.step(30, 60, 5), draw.step(5, 9), draw.one(4, 5)
    english, window = per_token * draw.step(9, 14), draw.one(1024, 2048, 4096)
    tokenizer = textnb.BPETokenizer.train(["the cat sat"], 257)
    tokens = agreed(len(tokenizer.encode("क" * letters + " " * spaces)), 3 * letters + spaces)
    return f"""A byte-pair tokenizer was trained on English alone, where a token covers {per_token}
        characters on average. An English sentence has {english} characters. Its Hindi translation
        has {letters} letters, of three bytes each, and {spaces} spaces, and no merge applies to it.
    Find: How many tokens does each sentence take?
    Key: English: {english} / {per_token} = {english // per_token}. Hindi: 3 × {letters} + {spaces}
        = {tokens}.
    Find: How many whole sentences like these fit in {num(window)} tokens, in each language?
    Key: Divide, and round down: {window // (english // per_token)} and {window // tokens}.
    Why: How could Hindi be made cheaper at the same size of vocabulary, and who would pay?
    Key: Train on Hindi too, so that some merges go to it. English then has fewer merges, and its
        texts grow a little longer."""
