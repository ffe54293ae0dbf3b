"""Translators trained from scratch: Multi30k and `numbers`."""

import textnb
from benchmarks.figures import figure
from benchmarks.harness import report, row, timed
from textnb.translate.scores import bleu, chrf

METHOD = (
    "Translator('transformer') is fitted on the training split, tokenizer included, and translates "
    "the test split with four beams. Multi30k is German to English, scored on the 2016 test set by "
    "sacreBLEU, with case. One run each, with the default settings and seed."
)
BLEU_TARGETS = {15: 37, 5: 30}  # by the minutes allowed for training


def fitted(corpus):
    """A translator and the seconds that fitting it took."""
    train = textnb.load_corpus(corpus, "train")
    translator = textnb.Translator("transformer", progress=False)
    return timed(lambda: translator.fit(train["source"], train["target"]))


def multi30k():
    translator, seconds = fitted("multi30k")
    test = textnb.load_corpus("multi30k", "test")
    written = translator.translate(test["source"])
    score = bleu(written, test["target"])
    wording = "BLEU {bleu:.1f}, chrF {chrf:.1f}, after {seconds:.0f} s"
    ours = figure(wording, bleu=score, chrf=chrf(written, test["target"]), seconds=seconds)
    for minutes, least in BLEU_TARGETS.items():
        met = score >= least and seconds <= 60 * minutes
        yield row(f"Multi30k within {minutes} minutes", ours, "", f"BLEU {least}", met)


def numbers():
    translator, _ = fitted("numbers")
    test = textnb.load_corpus("numbers", "test")
    right = (test["target"] == translator.translate(test["source"])).mean()
    ours = figure("{right:.2%} of {count:,} exactly right", right=right, count=len(test))
    return row("unseen numbers, English to German", ours, "", "99%", right >= 0.99)


if __name__ == "__main__":
    report("translation", METHOD, [*multi30k(), numbers()], ["torch", "sacrebleu"])
