"""Byte-pair encoding beside Hugging Face's tokenizers (training), tiktoken and gigatoken."""

from functools import partial
from zlib import crc32

import numpy as np

import textnb
from benchmarks.figures import figure
from benchmarks.harness import THREADS, in_new_process, measured, race, report, seconds_each, timed
from benchmarks.texts import SHORT_TEXT, captions, chinese, in_han
from textnb.hub.files import model_folder

VOCAB_SIZE = 8000
GPT2 = "openai-community/gpt2"
METHOD = (
    f"Each side runs in a new process, on all cores, and learns {VOCAB_SIZE:,} tokens. IMDb is the "
    "25,000 training reviews (33 MB). German is 25,000 texts of 20 Multi30k captions each. Han is "
    "5,000 reviews respelled in Chinese characters without spaces, so that few pieces repeat. "
    "Chinese is real: the 0.7 MB of Debian's fortunes-zh that are mostly in Chinese characters. "
    "Compression is the number of tokens that 2,000 of the texts take, and must be within 0.1% of "
    "the peer's, or better. textnb's times for training and for lists include loading its kernels, "
    "but for Chinese, which is too short for that. The other rows come after one short call. "
    "tiktoken's time is the better of a loop and its threaded batch call. textnb and gigatoken "
    "remember the pieces that they have merged, so a second pass is quicker than the first, and "
    "short texts are timed both as one sentence repeated and as 5,000 captions, each met once."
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


def encoders(side):
    """Functions that give GPT-2's ids for one text, and for a list of them."""
    ours = textnb.BPETokenizer.from_pretrained(GPT2)
    if side == "textnb":
        return ours.encode, ours.encode_batch
    import tiktoken
    from tiktoken_ext.openai_public import r50k_pat_str

    ranks = {token: rank for rank, token in enumerate(ours.vocabulary) if rank != ours.end_id}
    peer = tiktoken.Encoding("gpt2", pat_str=r50k_pat_str, mergeable_ranks=ranks, special_tokens={})
    one = peer.encode_ordinary
    if side == "threads":
        return one, partial(peer.encode_ordinary_batch, num_threads=THREADS)
    return one, lambda texts: [one(text) for text in texts]


def in_lists(side, texts, is_first_call):
    """The cost, and a digest of the ids."""
    _, encode = encoders(side)
    if not is_first_call:
        encode(["好"])
    ids, cost = measured(partial(encode, texts))
    return cost, hash(tuple(map(tuple, ids)))


def with_same_ids(line, same):
    line["textnb"] = [line["textnb"], "the same ids" if same else "different ids"]
    return line | {"target": line["target"] + ", the same ids", "met": line["met"] and same}


def encoding(name, texts, target=2, is_first_call=True):
    (ours, digest), *peers = (
        in_new_process(in_lists, side, texts, is_first_call)
        for side in ("textnb", "loop", "threads")
    )
    costs, digests = zip(*peers)
    line = race(f"encode with GPT-2's BPE: {name}", ours, "tiktoken", min(costs), target)
    return with_same_ids(line, set(digests) == {digest})


def one_at_a_time(side, texts):
    """The seconds for one sentence that is repeated, and for each of `texts`."""
    encode, _ = encoders(side)
    encode("Hello")
    seconds = timed(lambda: [encode(text) for text in texts])[1]
    return seconds_each(partial(encode, SHORT_TEXT)), seconds / len(texts)


def short_texts(texts):
    ours, theirs = (in_new_process(one_at_a_time, side, texts) for side in ("textnb", "loop"))
    for job, mine, peer in zip(["one short text", "one new short text"], ours, theirs):
        yield race(f"encode {job}", mine, "tiktoken", peer, 0.5)


def in_arrays(side, texts):
    """The costs of a first pass and of a second, a digest of the ids, and their megabytes."""
    if side == "textnb":
        encode = textnb.BPETokenizer.from_pretrained(GPT2).encode_flat
    else:
        import gigatoken

        definition = (model_folder(GPT2, weights=False) / "tokenizer.json").read_bytes()
        encode = gigatoken.Tokenizer.from_json(definition).encode_batch
    encode([SHORT_TEXT])
    found, first = measured(partial(encode, texts))
    ids = np.asarray(found[0] if side == "textnb" else np.ravel(found))
    return (first, measured(partial(encode, texts))[1]), crc32(ids), ids.nbytes / 1e6


def arrays(name, texts):
    (ours, digest, size), (theirs, their_digest, _) = (
        in_new_process(in_arrays, side, texts) for side in ("textnb", "gigatoken")
    )
    for job, mine, peer in zip([name, f"{name}, a second pass"], ours, theirs):
        line = race(f"encode_flat: {job}", mine, "gigatoken", peer, 1)
        line = with_same_ids(line, digest == their_digest)
        line["textnb"].append(figure("{megabytes:.0f} MB of ids", megabytes=size))
        yield line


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
    rows += [encoding(*corpus) for corpus in texts.items()]
    rows.append(encoding("Chinese", chinese(), 1, is_first_call=False))
    rows += short_texts(captions("target")["text"].head(5000).tolist())
    rows += arrays("IMDb", texts["IMDb"])
    report("tokenizers", METHOD, rows, ["tokenizers", "tiktoken", "gigatoken", "numba"])


if __name__ == "__main__":
    main()
