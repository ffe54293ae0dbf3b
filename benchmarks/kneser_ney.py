"""Kneser-Ney trigrams against nltk's: fitting, scoring and memory."""

import subprocess
import sys

import psutil

import textnb
from benchmarks.harness import report, row, timed

REVIEWS = 5_000
PEER_TOKENS = 30  # nltk needs a large part of a second for each


def fit_peer(texts):
    from nltk.lm import KneserNeyInterpolated
    from nltk.lm.preprocessing import padded_everygram_pipeline

    model, tokenized = KneserNeyInterpolated(3, discount=0.75), [textnb.words(t) for t in texts]
    return timed(lambda: model.fit(*padded_everygram_pipeline(3, tokenized)) or model)


def fit_whole_corpus():
    """Print the seconds to fit all 25,000 reviews, and this process's peak memory in bytes."""
    texts = textnb.load_corpus("imdb")["text"]
    _, seconds = timed(lambda: textnb.LanguageModel("ngram", order=3).fit(texts))
    if sys.platform == "win32":
        peak = psutil.Process().memory_info().peak_wset
    else:
        from resource import RUSAGE_SELF, getrusage

        peak = getrusage(RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(seconds, peak)


def main():
    # First, and in a process of its own: a child's peak can start from its parent's size.
    script = "from benchmarks.kneser_ney import fit_whole_corpus; fit_whole_corpus()"
    whole, peak = map(float, subprocess.check_output([sys.executable, "-c", script]).split())

    train = textnb.load_corpus("imdb", "train")["text"].head(REVIEWS)
    valid = textnb.load_corpus("imdb", "valid")["text"]
    model = textnb.LanguageModel("ngram", order=3)
    _, fit = timed(lambda: model.fit(train))
    perplexity, scoring = timed(lambda: model.perplexity(valid))
    score = scoring / sum(len(ids) + 1 for ids in model.tokenizer_.encode_batch(valid))
    words = textnb.words(valid.iloc[0])[: PEER_TOKENS + 2]
    _, short = timed(lambda: model.perplexity([" ".join(words)]))
    short /= len(words) + 1

    peer, peer_fit = fit_peer(train)
    trigrams = list(zip(words, words[1:], words[2:]))
    _, peer_score = timed(lambda: [peer.score(gram[2], gram[:2]) for gram in trigrams])
    peer_score /= len(trigrams)

    def scoring_row(job, seconds):
        ratio = peer_score / seconds
        theirs = f"nltk: {peer_score * 1e3:.0f} ms ({ratio:,.0f}×)"
        return row(job, f"{seconds * 1e6:.2g} µs", theirs, "1,000×", ratio >= 1000)

    report(
        "kneser_ney",
        f"Word trigrams with a discount of 0.75 on {REVIEWS:,} IMDb reviews. Our times include "
        "tokenizing and loading its cached kernels; nltk is handed the words, and is scored on "
        f"{PEER_TOKENS} tokens. Memory is a whole process's peak, libraries and texts included.",
        [
            row(
                "fit Kneser-Ney trigrams",
                f"{fit:.2f} s",
                f"nltk: {peer_fit:.1f} s ({peer_fit / fit:.0f}×)",
                "10×",
                peer_fit >= 10 * fit,
            ),
            scoring_row(f"score a token of the valid split (perplexity {perplexity:.0f})", score),
            scoring_row("score a token of one short text", short),
            row(
                "fit all 25,000 reviews",
                f"{peak / 1e9:.2f} GB, {whole:.1f} s",
                "",
                "1 GB",
                peak < 1e9,
            ),
        ],
        ["numpy", "nltk"],
    )


if __name__ == "__main__":
    main()
