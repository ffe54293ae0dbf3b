"""Word2Vec against gensim: speed and the quality of the vectors, then queries and files."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import gensim.models
from gensim.test.utils import datapath

import textnb
from benchmarks.harness import THREADS, report, row, timed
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


def speed_row(job, seconds, their_seconds, target):
    ratio = their_seconds / seconds
    peer = f"gensim: {their_seconds:.2f} s ({ratio:.1f}×)"
    return row(job, f"{seconds:.2f} s", peer, f"{target}×", ratio >= target)


def training(model, texts, sentences):
    ours = textnb.Word2Vec(model, threads=THREADS, progress=False)
    _, seconds = timed(lambda: ours.fit(texts))
    theirs, their_seconds = timed(
        lambda: gensim.models.Word2Vec(
            sentences,
            sg=int(model == "skipgram"),
            vector_size=ours.dim,
            window=ours.window,
            epochs=ours.epochs,
            min_count=ours.min_count,
            negative=ours.negatives,
            sample=ours.subsample,
            alpha=MODELS[model],
            workers=THREADS,
        )
    )
    assert set(theirs.wv.index_to_key) == set(ours.vectors_.words)
    analogies, wordsim = quality(as_gensim(ours.vectors_))
    their_analogies, their_wordsim = quality(theirs.wv)
    return ours.vectors_, [
        speed_row(f"{NAMES[model]}: fit", seconds, their_seconds, SPEED_TARGETS[model]),
        row(
            f"{NAMES[model]}: analogies",
            f"{analogies:.1%}",
            f"gensim: {their_analogies:.1%}",
            "within 1 point, or better",
            analogies >= their_analogies - 0.01,
        ),
        row(
            f"{NAMES[model]}: WordSim-353",
            f"{wordsim:.3f}",
            f"gensim: {their_wordsim:.3f}",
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
        return [speed_row(job, timed(a)[1], timed(b)[1], 1) for job, (a, b) in jobs.items()]


def main():
    texts = textnb.load_corpus("imdb")["text"].tolist()
    sentences = [textnb.words(text) for text in texts]
    _, cbow_rows = training("cbow", texts, sentences)
    vectors, skipgram_rows = training("skipgram", texts, sentences)
    method = (
        f"The {len(texts):,} IMDb training reviews, with Word2Vec's default settings for both: 128 "
        "wide, window 5, 5 epochs, 5 noise words, and a learning rate of 0.025 (skip-gram) or 0.05 "
        "(CBOW). textnb starts from raw text, and its first fit includes loading the cached "
        "kernels; gensim is handed the same words already split. gensim's code and its copies of "
        "the analogy questions and WordSim-353 score both."
    )
    report("word2vec", method, [*skipgram_rows, *cbow_rows, *use(vectors)], ["gensim", "numba"])


if __name__ == "__main__":
    main()
