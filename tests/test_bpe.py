"""Byte-pair encoding, against plain loops and against Hugging Face's tokenizers."""

import json
import pickle
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pytest
import tokenizers
from hypothesis import given, settings
from hypothesis import strategies as st

import textnb
from textnb import BPETokenizer
from textnb.decoding import Continuation
from textnb.kernels.bpe import USED
from textnb.text.tokens import PIECE

AWKWARD = [*"asStdm1½'.# \t\r\n\0\x1c\x85\xa0\u3000é\u0301中😀", "re", "ve", "ll", "the", "  "]
ANY_TEXT = st.text(st.characters(exclude_categories=()))


def awkward_texts(count):
    rng = random.Random(0)
    return ["".join(rng.choices(AWKWARD, k=rng.randrange(25))) for _ in range(count)]


@pytest.fixture(scope="module")
def reviews():
    return textnb.load_corpus("imdb").text.head(200).tolist()


@pytest.fixture(scope="module")
def bpe(reviews):
    return BPETokenizer.train(reviews, vocab_size=1000)


def merges_by_recounting(texts, limit):
    pieces = [list(piece.encode()) for text in texts for piece in PIECE.findall(text)]
    merges = []
    while len(merges) < limit and (counts := Counter(p for ids in pieces for p in pairwise(ids))):
        merges.append(min(counts, key=lambda pair: (-counts[pair], pair)))
        for ids in pieces:
            for i in range(len(ids)):
                if tuple(ids[i : i + 2]) == merges[-1]:
                    ids[i : i + 2] = [255 + len(merges)]
    return merges


@pytest.mark.filterwarnings("ignore:Stopped at")
@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.lists(st.text("aab é", max_size=40), max_size=4))
def test_training_equals_recounting(texts):
    assert BPETokenizer.train(texts, 296).merges == merges_by_recounting(texts, 40)


@pytest.mark.filterwarnings("ignore:Stopped at")
def test_pieces_are_those_of_the_pattern():
    texts = awkward_texts(3000)
    whole = BPETokenizer.train(texts, 10**9)  # merges until every piece is one token
    for text in texts:
        assert whole.tokenize(text) == PIECE.findall(text)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(text=ANY_TEXT)
def test_nothing_is_lost(bpe, text):
    assert bpe.decode(bpe.encode(text)) == text


@pytest.mark.parametrize(
    "text", ["मुझे 我 👩‍👩‍👧", "a\r\n\r\nb", "   a    ", "\ud83d\ude00", "\ufeffa"]
)
def test_unseen_characters_and_spacing_come_back(bpe, text):
    assert bpe.decode(bpe.encode(text)) == text


def test_stops_early_and_says_where():
    with pytest.warns(UserWarning, match="Stopped at 258 tokens"):
        assert BPETokenizer.train(["abab"], 1000).tokens[256:] == ["ab", "abab"]


@pytest.mark.parametrize("character", ["a", " "])
def test_a_million_in_a_row(character):
    text = character * 10**6
    tokenizer = BPETokenizer.train([text], 256 + 6)  # runs of 2, 4, ... 64
    assert tokenizer.encode(text) == [261] * (10**6 // 64)


def test_streaming_waits_for_a_whole_character(bpe):
    ids = bpe.encode("a😀b")
    assert len(ids) == 6
    assert b"".join(map(bpe.token_bytes, ids)) == "a😀b".encode()
    assert list(filter(None, map(Continuation(bpe.decode).add, ids))) == ["a", "😀", "b"]


@pytest.fixture(scope="module")
def peer(reviews):
    tokenizer = tokenizers.ByteLevelBPETokenizer()
    texts = [*reviews, *awkward_texts(500), "####"]
    tokenizer.train_from_iterator(
        texts, 1500, special_tokens=["<|endoftext|>"], show_progress=False
    )
    return tokenizer


@pytest.mark.parametrize("files", ["tokenizer.json", "vocab.json and merges.txt"])
def test_a_folder_gives_the_ids_of_the_library_that_wrote_it(peer, reviews, tmp_path, files):
    if files == "tokenizer.json":
        peer.save(str(tmp_path / files))
    else:
        peer.save_model(str(tmp_path))
    loaded = BPETokenizer.from_pretrained(tmp_path)
    texts = [*reviews[:50], *awkward_texts(1000), "####"]
    assert loaded.encode_batch(texts) == [peer.encode(text).ids for text in texts]
    assert loaded.end_id == peer.token_to_id("<|endoftext|>")
    assert loaded.end_id not in loaded.encode("<|endoftext|>")


@pytest.fixture
def loaded(peer, tmp_path):
    peer.save(str(tmp_path / "tokenizer.json"))
    return BPETokenizer.from_pretrained(tmp_path)


def test_pieces_that_differ_only_in_the_middle_are_not_confused(peer, loaded):
    pieces = [
        "a" * at + letter + "a" * (size - at - 1)
        for size in range(1, 70)
        for at in range(size)
        for letter in "ets"
    ]
    pieces += ["\0" * size for size in range(1, 20)]
    assert loaded.encode_batch(pieces * 2) == [peer.encode(piece).ids for piece in pieces] * 2


def test_a_full_memo_starts_again(peer, loaded, reviews):
    rng = np.random.default_rng(0)
    letters = rng.choice(list(b"qxzjkvw"), (30_000, 61)).astype(np.uint8)
    letters[:, 0] = ord(" ")
    noise = letters.tobytes().decode()
    ids = loaded.encode(reviews[0] + noise + reviews[0])
    assert loaded._encoder.memos[0][USED] < len(ids)  # so it has been emptied
    assert loaded.decode(ids) == reviews[0] + noise + reviews[0]
    assert loaded.encode(noise[-6100:] + reviews[1]) == peer.encode(noise[-6100:] + reviews[1]).ids


def test_flat_arrays_and_threads_give_the_same_ids(peer, loaded, reviews):
    texts = ["", *reviews, "", *awkward_texts(300), ""]  # several chunks
    expected = [encoding.ids for encoding in peer.encode_batch(texts)]
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(loaded.encode, texts)) == expected
    ids, offsets = loaded.encode_flat(texts)
    assert (ids.dtype, offsets.dtype, offsets[-1]) == (np.int32, np.int64, len(ids))
    assert [ids[start:end].tolist() for start, end in pairwise(offsets)] == expected
    assert [part.tolist() for part in loaded.encode_flat([])] == [[], [0]]


@pytest.mark.filterwarnings("ignore:Stopped at")
@pytest.mark.parametrize("least", [1, 7])
def test_cutting_long_texts_changes_no_piece(least, monkeypatch):
    texts = awkward_texts(1000)
    whole = BPETokenizer.train(texts, 10**9)
    monkeypatch.setattr("textnb.text.bpe._CHUNK", least)
    found = [[whole.tokens[i] for i in ids] for ids in whole.encode_batch(texts)]
    assert found == [PIECE.findall(text) for text in texts]


def test_a_pickle_holds_nothing_of_the_texts_encoded(loaded, reviews):
    before = pickle.dumps(loaded)
    ids = loaded.encode(reviews[0])
    assert pickle.dumps(loaded) == before
    assert pickle.loads(before).encode(reviews[0]) == ids


def test_other_tokenizers_and_damaged_files_are_refused(peer, tmp_path):
    other = json.loads(peer.to_str()) | {"pre_tokenizer": {"type": "Whitespace"}}
    for content in [json.dumps(other), peer.to_str()[:500], "[]"]:
        (tmp_path / "tokenizer.json").write_text(content, encoding="utf-8")
        with pytest.raises(ValueError, match="damaged, or is not a byte-pair tokenizer"):
            BPETokenizer.from_pretrained(tmp_path)


@pytest.mark.needs("gpt2")
def test_gpt2_ids_equal_those_of_transformers(reviews):
    from transformers import AutoTokenizer

    name = "openai-community/gpt2"
    ours = pickle.loads(pickle.dumps(BPETokenizer.from_pretrained(name)))
    theirs = AutoTokenizer.from_pretrained(name, local_files_only=True)
    texts = [*reviews, *awkward_texts(2000), "#" * 200, "<|endoftext|>"]
    assert ours.encode_batch(texts) == theirs(texts, split_special_tokens=True)["input_ids"]
    assert (ours.vocab_size, ours.end_id) == (len(theirs), theirs.eos_token_id)
    assert ours.encode("Hello world") == [15496, 995]
