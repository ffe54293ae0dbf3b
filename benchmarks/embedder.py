"""TextEmbedder against sentence-transformers: time, memory and the cosines between them."""

import os
from functools import partial
from unittest.mock import patch

import textnb
from benchmarks.figures import figure
from benchmarks.harness import AVX2, in_new_process, measured, race, report, row

MODEL, PEER = "sentence-transformers/all-MiniLM-L6-v2", "sentence-transformers"
METHOD = (
    "all-MiniLM-L6-v2 on the CPU, from raw strings to vectors, each side in a new process and "
    "after a call on two texts. The texts are 500 of Banking77's test questions, or 40 IMDb "
    "reviews, of which both sides read 256 tokens at most. 'AVX2 alone' is the same processor, "
    "with torch, MKL and oneDNN held to those instructions on both sides."
)


def encode(side, sets):
    if side == PEER:
        from sentence_transformers import SentenceTransformer

        job = SentenceTransformer(MODEL, device="cpu").encode
    else:
        job = textnb.TextEmbedder(MODEL, precision=side, progress=False).transform
    job(["warm", "warm up"])
    return {name: measured(partial(job, texts)) for name, texts in sets.items()}


def compare(sets, precisions, note=""):
    theirs = in_new_process(encode, PEER, sets)
    for precision in precisions:
        for name, (vectors, cost) in in_new_process(encode, precision, sets).items():
            job, (expected, their_cost) = f"{name}, {precision}{note}", theirs[name]
            yield race(job, cost, PEER, their_cost, 2 if precision == "int8" else 1)
            cosines = (vectors * expected).sum(axis=1)
            mean, least = cosines.mean(), cosines.min()
            shown = figure("mean {mean:.4f}, least {least:.4f}", mean=mean, least=least)
            targets = {"int8": ("mean over 0.995", mean > 0.995)}
            yield row(
                f"{job}: cosines", shown, "", *targets.get(precision, ("over 0.999", least > 0.999))
            )


def main():
    sets = {
        "questions": textnb.load_corpus("banking77", "test")["text"].head(500).tolist(),
        "reviews": textnb.load_corpus("imdb")["text"].head(40).tolist(),
    }
    with patch.dict(os.environ, ACCELERATE_USE_CPU="1"):
        rows = list(compare(sets, ["float32", "int8"]))
        with patch.dict(os.environ, AVX2):
            rows += compare(sets, ["int8"], ", AVX2 alone")
    report("embedder", METHOD, rows, [PEER, "torch", "transformers"])


if __name__ == "__main__":
    main()
