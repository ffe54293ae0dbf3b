"""Byte-pair encoding beside Hugging Face's tokenizers (training) and tiktoken (encoding)."""

from functools import partial

import textnb
from benchmarks.figures import figure
from benchmarks.harness import THREADS, in_new_process, measured, race, report, seconds_each
from benchmarks.texts import SHORT_TEXT, captions, in_han

VOCAB_SIZE = 8000
GPT2 = "openai-community/gpt2"
METHOD = (
    f"Each side runs in a new process, on all cores, and learns {VOCAB_SIZE:,} tokens. IMDb is the "
    "25,000 training reviews (33 MB). German is 25,000 texts of 20 Multi30k captions each. Han is "
    "5,000 reviews respelled in Chinese characters without spaces, so that few pieces repeat. "
    "textnb's times include loading its kernels. tiktoken's is the better of a loop and its "
    "threaded batch call. Both encoders return Python lists. Compression is the number of tokens "
    "that 2,000 of the texts take, and must be within 0.1% of the peer's, or better."
)


def our_training(texts):
    tokenizer, cost = measured(partial(textnb.BPETokenizer.train, texts, VOCAB_SIZE))
    return cost, sum(map(len, tokenizer.encode_batch(texts[:2000])))


def their_training(texts):
    import tokenizers

    peer = tokenizers.ByteLevelBPETokenizer()
    _, cost = measured(partial(peer.train_from_iterator, texts, VOCAB_SIZE, show_progress=False))
    return cost, sum(len(encoding.ids) for encoding in peer.encode_batch(texts[:2000]))


def training(name, texts):
    (ours, tokens), (theirs, their_tokens) = (
        in_new_process(side, texts) for side in (our_training, their_training)
    )
    line = race(f"train BPE: {name}", ours, "tokenizers", theirs, 2)
    for side, count in {"textnb": tokens, "peer": their_tokens}.items():
        line[side] = [line[side], figure("{tokens:,} tokens", tokens=count)]
    met = line["met"] and tokens <= 1.001 * their_tokens
    return line | {"target": "2×, compressing as well", "met": met}


def encoder(side):
    """A function that encodes a list of texts with GPT-2's tokens."""
    ours = textnb.BPETokenizer.from_pretrained(GPT2)
    if side == "textnb":
        return ours.encode_batch
    import tiktoken
    from tiktoken_ext.openai_public import r50k_pat_str

    ranks = {token: rank for rank, token in enumerate(ours.vocabulary) if rank != ours.end_id}
    peer = tiktoken.Encoding("gpt2", pat_str=r50k_pat_str, mergeable_ranks=ranks, special_tokens={})
    if side == "threads":
        return partial(peer.encode_ordinary_batch, num_threads=THREADS)
    return lambda texts: [peer.encode_ordinary(text) for text in texts]


def encoded(side, texts):
    """The cost, a digest of the ids, and the seconds for one short text."""
    encode = encoder(side)
    ids, cost = measured(partial(encode, texts))
    return cost, hash(tuple(map(tuple, ids))), seconds_each(partial(encode, [SHORT_TEXT]))


def encoding(name, texts):
    (ours, digest, short), *peers = (
        in_new_process(encoded, side, texts) for side in ("textnb", "loop", "threads")
    )
    costs, digests, shorts = zip(*peers)
    same = set(digests) == {digest}
    line = race(f"encode with GPT-2's BPE: {name}", ours, "tiktoken", min(costs), 2)
    line["textnb"] = [line["textnb"], "the same ids" if same else "different ids"]
    yield line | {"target": "2×, the same ids", "met": line["met"] and same}
    if name == "IMDb":
        yield race("encode one short text", short, "tiktoken", min(shorts), 0.5)


def main():
    reviews = textnb.load_corpus("imdb")
    corpora = {
        "IMDb": reviews,
        "newsgroups": textnb.load_corpus("newsgroups"),
        "German": captions("source", 20),
        "Han": in_han(reviews.head(5000)),
    }
    texts = {name: table["text"].tolist() for name, table in corpora.items()}
    rows = [training(*corpus) for corpus in texts.items()]
    rows += [line for corpus in texts.items() for line in encoding(*corpus)]
    report("tokenizers", METHOD, rows, ["tokenizers", "tiktoken", "numba"])


if __name__ == "__main__":
    main()
