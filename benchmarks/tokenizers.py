"""Byte-pair encoding beside Hugging Face's tokenizers (training) and tiktoken (encoding)."""

import tiktoken
import tokenizers
from tiktoken_ext.openai_public import r50k_pat_str

import textnb
from benchmarks.harness import THREADS, report, row, timed

VOCAB_SIZE = 8000
GPT2 = "openai-community/gpt2"
METHOD = (
    "The 25,000 IMDb reviews (33 MB), on all cores, one run each. The times of textnb include "
    "loading its compiled kernels. tiktoken's is the better of a loop and its threaded batch call. "
    "Both encoders return Python lists."
)


def training(texts):
    ours, seconds = timed(lambda: textnb.BPETokenizer.train(texts, VOCAB_SIZE))
    peer = tokenizers.ByteLevelBPETokenizer()
    _, theirs = timed(lambda: peer.train_from_iterator(texts, VOCAB_SIZE, show_progress=False))
    sample = texts[:2000]
    our_tokens = sum(map(len, ours.encode_batch(sample)))
    their_tokens = sum(len(encoding.ids) for encoding in peer.encode_batch(sample))
    return row(
        f"train BPE, {VOCAB_SIZE:,} tokens",
        f"{seconds:.2f} s; 2,000 reviews take {our_tokens:,} tokens",
        f"tokenizers: {theirs:.2f} s ({theirs / seconds:.1f}×); {their_tokens:,} tokens",
        "2×, compressing as well (within 0.1%)",
        theirs / seconds >= 2 and our_tokens <= 1.001 * their_tokens,
    )


def encoding(texts):
    ours = textnb.BPETokenizer.from_pretrained(GPT2)
    ranks = {token: rank for rank, token in enumerate(ours.vocabulary) if rank != ours.end_id}
    peer = tiktoken.Encoding("gpt2", pat_str=r50k_pat_str, mergeable_ranks=ranks, special_tokens={})
    ids, seconds = timed(lambda: ours.encode_batch(texts))
    same = ids == [peer.encode_ordinary(text) for text in texts]
    del ids  # or the garbage collector would walk them on the peer's time
    theirs = min(
        timed(lambda: [peer.encode_ordinary(text) for text in texts])[1],
        timed(lambda: peer.encode_ordinary_batch(texts, num_threads=THREADS))[1],
    )
    return row(
        "encode a corpus with GPT-2's BPE",
        f"{seconds:.2f} s; {'the same' if same else 'different'} ids",
        f"tiktoken: {theirs:.2f} s ({theirs / seconds:.1f}×)",
        "2×, the same ids",
        theirs / seconds >= 2 and same,
    )


if __name__ == "__main__":
    reviews = textnb.load_corpus("imdb")["text"].tolist()
    rows = [training(reviews), encoding(reviews)]
    report("tokenizers", METHOD, rows, ["tokenizers", "tiktoken", "numba"])
