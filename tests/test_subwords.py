"""Typos and new forms of words, in the default classifier."""

import pickle

import numpy as np
import pytest
from scipy.sparse import hstack, random_array

import textnb
from textnb import TextClassifier, load_corpus
from textnb.classify import subwords
from textnb.classify.subwords import Subwords, rows_of, with_pieces

TEXTS = ["cancel my transfer", "cancel the transfer", "a new card", "my card is new", "error 4031"]
LABELS = ["stop", "stop", "card", "card", "card"]


def is_slip(typed, word, letters):
    """Whether one edit of `word` gives `typed`, by trying them all."""
    cuts = [(word[:i], word[i:]) for i in range(len(word) + 1)]
    edits = {a + b[1] + b[0] + b[2:] for a, b in cuts if len(b) > 1} | {a + b[1:] for a, b in cuts}
    if len(typed) > 4:
        edits |= {a + letter + b[1:] for a, b in cuts for letter in letters}
        edits |= {a + letter + b for a, b in cuts[1:] for letter in letters}  # never in front
    return typed in edits


@pytest.mark.parametrize("letters", ["abc", "éж𝒳"])
def test_the_commonest_word_one_edit_away_is_found(letters):
    random = np.random.default_rng(0)
    drawn = ("".join(random.choice(list(letters), random.integers(4, 9))) for _ in range(400))
    words = list(dict.fromkeys(drawn))
    known, unknown = words[:80], words[80:]
    found = {typed: [w for w in known if is_slip(typed, w, letters)] for typed in unknown}
    expected = {typed: near[0] for typed, near in found.items() if near}
    assert 50 < len(expected) < len(unknown)
    assert Subwords(np.int64([]), known, size=4, longest=40).mends(unknown) == expected


def test_appending_pieces_equals_a_product():
    sets, parts = (random_array(s, density=0.2, rng=0).tocsr().sign() for s in [(30, 20), (20, 9)])
    ours = with_pieces(sets, rows_of(sets), rows_of(parts), 9)
    assert (ours.toarray() == hstack([sets, sets @ parts]).toarray()).all()


@pytest.fixture(scope="module")
def fitted():
    return TextClassifier().fit([*TEXTS, "error 4031 again"], [*LABELS, "card"])


def test_a_typo_reads_as_the_word(fitted):
    right, wrong = fitted.predict_proba(["cancel transfer", "cancell trasnfer"])
    assert (right == wrong).all()
    why = fitted.explain("cancell trasnfer")
    assert why.tokens == ["cancell", "trasnfer"] and min(why.weights) > 0


def test_a_new_form_is_read_by_its_pieces(fitted):
    assert fitted.predict(["cancellations", "cardholder"]).tolist() == ["stop", "card"]
    bag = TextClassifier("bow").fit(TEXTS, LABELS)
    assert not any(bag.explain("cancellations cancell").weights)


@pytest.mark.parametrize(
    ("known", "other"),
    [
        ("typical", "atypical"),
        ("trevlig", "otrevlig"),  # pleasant and unpleasant
        ("संतुष्ट", "असंतुष्ट"),  # satisfied and dissatisfied
        ("맛있습니다", "맛없습니다"),  # tasty and not
        ("iphone6", "iphone"),
    ],
)
def test_another_word_is_not_taken_for_a_slip(known, other):
    model = TextClassifier().fit([known, f"{known} card", "card"], ["a", "a", "b"])
    assert model.backend_.subwords_.mends([other, "ccard"]) == {"ccard": "card"}


def test_numbers_are_not_mended(fitted):
    assert fitted.backend_.subwords_.mends(["4013", "40311", "erorr"]) == {"erorr": "error"}


def test_an_explanation_of_unknown_words_adds_up(fitted):
    text = "cancell cancellations, cancellation cancellations trasnfer " + "x" * 100
    with_text, without = np.log(fitted.predict_proba([text, ""])) @ [-1, 1]
    assert sum(fitted.explain(text, "stop").weights) == pytest.approx(with_text - without, abs=1e-4)


def test_a_text_scores_the_same_beside_unknown_words(fitted):
    alone, beside = (fitted.predict_proba(["my card", *more]) for more in ([], ["cancelling"]))
    assert (alone[0] == beside[0]).all()


def test_saves_and_pickles_keep_the_subwords(fitted, tmp_path, monkeypatch):
    texts = ["cancell", "cancellations"]
    expected = fitted.predict_proba(texts)
    fitted.save(tmp_path / "model")
    monkeypatch.setattr(subwords, "SIZE", 3)
    for copy in (textnb.load(tmp_path / "model"), pickle.loads(pickle.dumps(fitted))):
        assert (copy.predict_proba(texts) == expected).all()


def test_a_large_corpus_cuts_up_only_its_rarest_words(monkeypatch):
    monkeypatch.setattr(subwords, "ROOM", 0)
    monkeypatch.setattr(subwords, "LEAST_ROOM", 15)
    why = TextClassifier().fit(TEXTS, LABELS).explain("terrorist cancellation")
    assert why.weights[0] and not why.weights[1]


def test_pieces_are_runs_of_four_characters():
    def pieces(word):
        return [f" {word} "[i : i + 4] for i in range(len(word) - 1) if 2 < len(word) <= 40]

    vectorizer = textnb.NgramVectorizer()
    sets = vectorizer.fit_transform([*TEXTS, "cancels cards ééé𝒳é banana"])
    found, parts = subwords.learn_subwords(vectorizer.trie_, sets, most=999)
    own = [set(pieces(word)) for word in vectorizer.get_feature_names_out()]
    assert (parts @ parts.T).toarray().tolist() == [[len(a & b) for a in own] for b in own]
    new, known = ["recancelled", "", "my", "bananana", "card" * 11], set().union(*own)
    expected = [sum(piece in known for piece in pieces(word)) for word in new]
    assert np.diff(found.numbers(new)[0]).tolist() == expected
    assert subwords.learn_subwords(vectorizer.trie_, sets, most=3)[1].shape[1] == 3


def test_typos_cost_little_accuracy():
    train, valid = (load_corpus("rotten_tomatoes", split) for split in ("train", "valid"))
    fitted = TextClassifier().fit(train["text"], train["label"])
    swapped = valid["text"].str.replace(r"\b(\w\w)(\w)(\w)(\w)", r"\1\3\2\4", regex=True)
    clean, with_typos = (fitted.score(texts, valid["label"]) for texts in (valid["text"], swapped))
    assert with_typos > clean - 0.03
