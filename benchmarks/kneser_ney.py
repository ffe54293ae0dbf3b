"""Kneser-Ney trigrams against nltk's: fitting, scoring and memory."""

import psutil

import textnb
from benchmarks.figures import figure
from benchmarks.harness import (
    Cost,
    in_new_process,
    measured,
    race,
    report,
    row,
    timed,
    watching_memory,
)

REVIEWS = 5_000
PEER_TOKENS = 30  # nltk needs a large part of a second for each


def fit_peer(texts):
    from nltk.lm import KneserNeyInterpolated
    from nltk.lm.preprocessing import padded_everygram_pipeline

    model, tokenized = KneserNeyInterpolated(3, discount=0.75), [textnb.words(t) for t in texts]
    return measured(lambda: model.fit(*padded_everygram_pipeline(3, tokenized)) or model)


def fit_whole_corpus():
    """The seconds to fit all 25,000 reviews, and this process's peak in megabytes."""
    with watching_memory(psutil.Process()) as sizes:
        texts = textnb.load_corpus("imdb")["text"]
        _, seconds = timed(lambda: textnb.LanguageModel("ngram", order=3).fit(texts))
    return seconds, max(sizes)


def main():
    whole, peak = in_new_process(fit_whole_corpus)

    train = textnb.load_corpus("imdb", "train")["text"].head(REVIEWS)
    valid = textnb.load_corpus("imdb", "valid")["text"]
    model = textnb.LanguageModel("ngram", order=3)
    _, fit = measured(lambda: model.fit(train))
    perplexity, scoring = timed(lambda: model.perplexity(valid))
    score = scoring / sum(len(ids) + 1 for ids in model.tokenizer_.encode_batch(valid))
    words = textnb.words(valid.iloc[0])[: PEER_TOKENS + 2]
    _, short = timed(lambda: model.perplexity([" ".join(words)]))
    short /= len(words) + 1

    peer, peer_fit = fit_peer(train)
    trigrams = list(zip(words, words[1:], words[2:]))
    _, peer_score = timed(lambda: [peer.score(gram[2], gram[:2]) for gram in trigrams])
    peer_score /= len(trigrams)

    report(
        "kneser_ney",
        f"Word trigrams with a discount of 0.75 on {REVIEWS:,} IMDb reviews. Our times include "
        "tokenizing and loading its cached kernels; nltk is handed the words, and is scored on "
        f"{PEER_TOKENS} tokens. The last row's memory is a whole process's peak, "
        "libraries and texts included.",
        [
            race("fit Kneser-Ney trigrams", fit, "nltk", peer_fit, 10),
            row("perplexity of valid", figure("{perplexity:.0f}", perplexity=perplexity)),
            race("score a token of valid", score, "nltk", peer_score, 1000),
            race("score a token of one short text", short, "nltk", peer_score, 1000),
            row(
                "fit all 25,000 reviews",
                Cost(whole, peak).figure(),
                "",
                "1 GB",
                peak < 1000,
            ),
        ],
        ["numpy", "nltk"],
    )


if __name__ == "__main__":
    main()
