"""Word2Vec against gensim: speed and the quality of the vectors, then queries and files."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import gensim.models
from gensim.test.utils import datapath

import textnb
from benchmarks.figures import accuracy, figure
from benchmarks.harness import (
    THREADS,
    beside,
    in_new_process,
    measured,
    race,
    report,
    row,
    seconds_each,
)
from textnb.embed.word2vec import MODELS

NAMES = {"skipgram": "skip-gram", "cbow": "CBOW"}
SPEED_TARGETS = {"skipgram": 3, "cbow": 2}


def as_gensim(vectors):
    theirs = gensim.models.KeyedVectors(vectors.dim)
    theirs.add_vectors(vectors.words, vectors.vectors)
    return theirs


def quality(vectors):
    """Analogy accuracy and the Spearman correlation on WordSim-353, both by gensim's code."""
    analogies = vectors.evaluate_word_analogies(datapath("questions-words.txt"))[0]
    return analogies, vectors.evaluate_word_pairs(datapath("wordsim353.tsv"))[1].statistic


def fit_ours(model, texts):
    ours = textnb.Word2Vec(model, threads=THREADS, progress=False)
    return measured(lambda: ours.fit(texts).vectors_)


def fit_theirs(model, texts):
    defaults, sentences = textnb.Word2Vec(model), [textnb.words(text) for text in texts]
    return measured(
        lambda: (
            gensim.models.Word2Vec(
                sentences,
                sg=int(model == "skipgram"),
                vector_size=defaults.dim,
                window=defaults.window,
                epochs=defaults.epochs,
                min_count=defaults.min_count,
                negative=defaults.negatives,
                sample=defaults.subsample,
                alpha=MODELS[model],
                workers=THREADS,
            ).wv
        )
    )


def training(model, texts):
    ours, cost = in_new_process(fit_ours, model, texts)
    theirs, their_cost = in_new_process(fit_theirs, model, texts)
    assert set(theirs.index_to_key) == set(ours.words)
    analogies, wordsim = quality(as_gensim(ours))
    their_analogies, their_wordsim = quality(theirs)
    return ours, [
        race(f"{NAMES[model]}: fit", cost, "gensim", their_cost, SPEED_TARGETS[model]),
        row(
            f"{NAMES[model]}: analogies",
            accuracy(analogies),
            beside("gensim", accuracy(their_analogies)),
            "within 1 point, or better",
            analogies >= their_analogies - 0.01,
        ),
        row(
            f"{NAMES[model]}: WordSim-353",
            figure("{rho:.3f}", rho=wordsim),
            beside("gensim", figure("{rho:.3f}", rho=their_wordsim)),
            "within 0.02, or better",
            wordsim >= their_wordsim - 0.02,
        ),
    ]


def use(vectors):
    theirs, words = as_gensim(vectors), vectors.words[:1000]
    triples = list(zip(words, words[1:], words[2:]))
    jobs = {
        "1,000 nearest-neighbour queries": (
            lambda: [vectors.most_similar(word) for word in words],
            lambda: [theirs.most_similar(word) for word in words],
        ),
        f"{len(triples)} analogies": (
            lambda: [vectors.analogy(a, b, c) for a, b, c in triples],
            lambda: [theirs.most_similar([b, c], [a]) for a, b, c in triples],
        ),
    }
    with TemporaryDirectory() as folder:
        for kind in ("text", "binary"):
            path, binary = Path(folder) / kind, kind == "binary"
            vectors.to_word2vec(path, binary=binary)
            jobs[f"read {len(vectors):,} vectors, {kind}"] = (
                partial(textnb.WordVectors.from_word2vec, path),
                partial(gensim.models.KeyedVectors.load_word2vec_format, path, binary=binary),
            )
        return [
            race(job, seconds_each(a), "gensim", seconds_each(b), 1) for job, (a, b) in jobs.items()
        ]


def main():
    texts = textnb.load_corpus("imdb")["text"].tolist()
    _, cbow_rows = training("cbow", texts)
    vectors, skipgram_rows = training("skipgram", texts)
    method = (
        f"The {len(texts):,} IMDb training reviews, with Word2Vec's default settings for both: 128 "
        "wide, window 5, 5 epochs, 5 noise words, and a learning rate of 0.025 (skip-gram) or 0.05 "
        "(CBOW). textnb starts from raw text, and each fit, in a new process, loads the "
        "kernels; gensim is handed the same words already split, whose memory is not counted. "
        "gensim's code and its copies of the analogy questions and WordSim-353 score both."
    )
    report("word2vec", method, [*skipgram_rows, *cbow_rows, *use(vectors)], ["gensim", "numba"])


if __name__ == "__main__":
    main()
