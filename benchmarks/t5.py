"""t5-small translates a test set with four beams, beside transformers and CTranslate2."""

from functools import partial
from tempfile import TemporaryDirectory

import numpy as np

import textnb
from benchmarks.figures import figure
from benchmarks.harness import THREADS, in_new_process, measured, race, report
from textnb.hub.files import model_folder
from textnb.hub.loading import load_pretrained, load_tokenizer

MODEL, PREFIX = "google-t5/t5-small", "translate English to German: "
SENTENCES, BEAMS, BATCH, MOST_TOKENS = 400, 4, 32, 100
METHOD = (
    f"The first {SENTENCES} English sentences of Multi30k's 2016 test set, into German with "
    f"{BEAMS} beams, from strings to strings. Each side runs in a new process on all cores, after "
    "loading the model and translating one sentence. Memory is what the job adds after that. The "
    f"peers get the sentences sorted by length, in batches of {BATCH}. All work in float32, but "
    "for the row that says int8. CTranslate2's search has rules of its own, and textnb's "
    "translates a caption of two sentences as two."
)


def ours():
    return partial(textnb.Translator.from_pretrained(MODEL, PREFIX).translate, beams=BEAMS)


def transformers():
    network, tokenizer = load_pretrained(MODEL, "AutoModelForSeq2SeqLM")

    def translate(sources):
        texts, found = [PREFIX + source for source in sources], {}
        order = np.argsort(list(map(len, tokenizer(texts).input_ids)))
        for rows in np.split(order, range(BATCH, len(order), BATCH)):
            x = tokenizer([texts[row] for row in rows], padding=True, return_tensors="pt")
            y = network.generate(**x, num_beams=BEAMS, max_new_tokens=MOST_TOKENS)
            found |= zip(rows, tokenizer.batch_decode(y, skip_special_tokens=True))
        return [found[row] for row in range(len(texts))]

    return translate


def convert(folder):
    from ctranslate2.converters import TransformersConverter

    TransformersConverter(str(model_folder(MODEL))).convert(folder, force=True)


def ctranslate2(folder, precision):
    from ctranslate2 import Translator

    engine = Translator(folder, compute_type=precision, intra_threads=THREADS)
    tokenizer = load_tokenizer(model_folder(MODEL), MODEL)

    def translate(sources):
        x = map(tokenizer.convert_ids_to_tokens, tokenizer([PREFIX + s for s in sources]).input_ids)
        found = engine.translate_batch(
            list(x), beam_size=BEAMS, max_batch_size=BATCH, max_decoding_length=MOST_TOKENS
        )
        y = [tokenizer.convert_tokens_to_ids(result.hypotheses[0]) for result in found]
        return tokenizer.batch_decode(y, skip_special_tokens=True)

    return translate


def trial(load, sources):
    """The translations, and their cost."""
    translate = load()
    translate(["Good morning."])
    return measured(partial(translate, sources))


def compare(sources, targets):
    written, cost = in_new_process(trial, ours, sources)
    score = textnb.bleu(written, targets)
    with TemporaryDirectory() as folder:
        in_new_process(convert, folder)
        peers = {
            "transformers": (transformers, 2),
            "CTranslate2": (partial(ctranslate2, folder, "float32"), None),
            "CTranslate2 in int8": (partial(ctranslate2, folder, "int8"), None),
        }
        for name, (load, target) in peers.items():
            theirs, their_cost = in_new_process(trial, load, sources)
            their_score = textnb.bleu(theirs, targets)
            same = float(np.mean([a == b for a, b in zip(written, theirs)]))
            line = race(f"translate {len(sources)} sentences", cost, name, their_cost, target)
            line["textnb"] = [line["textnb"], figure("BLEU {bleu:.1f}", bleu=score)]
            quality = figure("BLEU {bleu:.1f}, {same:.1%} the same", bleu=their_score, same=same)
            line["peer"] = [line["peer"], quality]
            if target:
                as_good = round(score, 1) >= round(their_score, 1)
                line |= {"target": f"{target}×, no lower BLEU", "met": line["met"] and as_good}
            yield line


if __name__ == "__main__":
    test = textnb.load_corpus("multi30k", "test").head(SENTENCES)  # from German, so turned round
    rows = list(compare(test["target"].tolist(), test["source"].tolist()))
    report("t5", METHOD, rows, ["torch", "transformers", "ctranslate2"])
