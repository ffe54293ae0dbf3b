from hashlib import sha256

import pytest

from textnb import load_corpus


def needing(name, *values):
    return pytest.param(name, *values, marks=pytest.mark.needs(name))


@pytest.mark.parametrize(
    ("name", "sizes"),
    [
        ("imdb", {None: 25_000}),
        ("rotten_tomatoes", {None: 8_530}),
        needing("newsgroups", {"train": 11_314, "test": 7_532}),
        needing("multi30k", {"train": 29_000, "valid": 1_014, "test": 1_000}),
        needing("scitldr", {"train": 1_992, "valid": 619, "test": 618}),
        needing("banking77", {None: 10_003 + 3_080, "test": 3_080}),
        needing("xquad", {None: 1_190}),
    ],
)
def test_sizes_are_the_published_ones(name, sizes):
    assert {split: len(load_corpus(name, split)) for split in sizes} == sizes


@pytest.mark.needs("shakespeare")
def test_shakespeare_validates_on_its_last_tenth():
    assert load_corpus("shakespeare")["text"].str.len().tolist() == [1_003_854, 111_540]


@pytest.mark.parametrize(("split", "remainder"), [("test", 0), ("valid", 1)])
def test_the_texts_hash_decides_the_split(split, remainder):
    texts = load_corpus("imdb")["text"]
    expected = [text for text in texts if sha256(text.encode()).digest()[0] % 10 == remainder]
    assert load_corpus("imdb", split)["text"].tolist() == expected


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("imdb", "text"),
        ("manuals", "module"),
        ("negation", "pair"),
        ("numbers", "source"),
        needing("xquad", "title"),
        needing("xquad", "passage"),
    ],
)
def test_no_key_is_in_two_splits(name, key):
    keys = [set(load_corpus(name, split)[key]) for split in ("train", "valid", "test")]
    assert all(keys)
    assert sum(map(len, keys)) == load_corpus(name)[key].nunique()


def test_the_first_reviews_are_a_fair_sample_without_markup():
    reviews = load_corpus("imdb", "train").head(1_000)
    assert 450 < (reviews["label"] == "pos").sum() < 550
    assert not reviews["text"].str.contains("<br />").any()


@pytest.mark.needs("banking77")
def test_every_split_of_banking77_has_every_intent_and_comes_mixed():
    train, valid, test = (load_corpus("banking77", split) for split in ("train", "valid", "test"))
    assert [part["label"].nunique() for part in (train, valid, test)] == [77, 77, 77]
    assert 900 < len(valid) < 1_100
    assert not set(train["text"]) & set(valid["text"])
    assert train["label"].head(100).nunique() > 40


@pytest.mark.needs("xquad")
def test_every_answer_of_xquad_stands_in_its_passage():
    questions = load_corpus("xquad")
    assert questions["passage"].nunique() == 240
    assert all(row.answer in row.passage for row in questions.itertuples())


def test_numbers_are_translated():
    pairs = dict(load_corpus("numbers")[["source", "target"]].to_numpy())
    assert pairs["forty-two"] == "zweiundvierzig"


def test_changing_a_loaded_corpus_leaves_the_next_load_alone():
    sentences = load_corpus("rotten_tomatoes")
    sentences.loc[0, "text"] = "changed"
    assert load_corpus("rotten_tomatoes").loc[0, "text"] != "changed"


def test_a_wrong_name_or_split_lists_the_right_ones():
    with pytest.raises(ValueError, match="rotten_tomatoes"):
        load_corpus("tomatoes")
    with pytest.raises(ValueError, match="'valid'"):
        load_corpus("imdb", "validation")
