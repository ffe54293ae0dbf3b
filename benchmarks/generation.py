"""A small chat model in our compiled path, against llama.cpp and transformers."""

import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
import psutil
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

import textnb
from benchmarks import llama_cpp
from benchmarks.figures import figure
from benchmarks.harness import AVX2, THREADS, beside, in_new_process, report, row, timed
from textnb.generate import compiled, pretrained
from textnb.hub.files import model_folder

NAME, WRITTEN, READ, PASSAGES = "HuggingFaceTB/SmolLM2-135M-Instruct", 64, 256, 30
OPEN = [
    "Why is the sky blue?",
    "Write a short story about a lighthouse keeper.",
    "Give me some advice for a first job interview.",
    "Explain how bread rises.",
]
EDITS = ["Correct any spelling mistakes in this text.", "Rewrite this text in the past tense."]
AVX2_ALONE = AVX2 | {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+fma,+f16c"}


def passages():
    return textnb.load_corpus("xquad", "test").drop_duplicates("passage")[:PASSAGES]


def grounded():
    """Three questions on a passage, and two edits of one."""
    rows = passages()
    questions = [f"{r.passage}\n\nQuestion: {r.question}" for r in rows[:3].itertuples()]
    return questions + [f"{edit}\n\n{text}" for edit, text in zip(EDITS, rows["passage"][3:])]


def long_prompt():
    tokenizer = pretrained.PublishedTokenizer.from_pretrained(NAME)
    return np.array([tokenizer.encode(" ".join(passages()["passage"]))[:READ]])


def best_seconds(job, rounds=3):
    return min(timed(job)[1] for _ in range(rounds))


def pooled(runs):
    """Tokens a second, from pairs of tokens and seconds."""
    tokens, seconds = np.sum(list(runs), axis=0)
    return tokens / seconds


def writing(chat, encode, prompts):
    """The replies, and the tokens a second after each one's first."""
    replies, runs = [], []
    chat(prompts[0], 2)
    for prompt in prompts:
        first, (reply, seconds) = (
            timed(partial(chat, prompt, 1))[1],
            timed(partial(chat, prompt, WRITTEN)),
        )
        replies.append(reply)
        runs.append((len(encode(reply)) - 1, seconds - first))
    return replies, pooled(runs)


def megabytes_added(job):
    before, kept = psutil.Process().memory_info().rss, job()
    return kept, (psutil.Process().memory_info().rss - before) / 1e6


def ours(precision, scored=True):
    model_folder(NAME)  # imports the Hub's client
    load = partial(textnb.LanguageModel.from_pretrained, NAME, precision=precision)
    model, megabytes = megabytes_added(load)
    found = {"megabytes": megabytes, "bytes": model.backend_._held.panels.weights.nbytes}
    write = partial(writing, partial(model.chat, temperature=0), model.tokenizer_.encode)
    found["replies"], found["open"] = write(OPEN)
    found["grounded"] = write(grounded())[1]
    found["reading"] = READ / best_seconds(partial(model.backend_.step, long_prompt()))
    with patch.object(compiled, "MOST_DRAFTED", 0):
        found["undrafted"] = write(OPEN)[1]
    if scored:
        sample = partial(model.chat, temperature=0.8, top_p=0.95, random_state=0)
        found["sampled"] = writing(sample, model.tokenizer_.encode, OPEN)[1]
        replies, seconds = timed(partial(model.chat, OPEN * 2, WRITTEN, temperature=0))
        found["batch"] = sum(len(model.tokenizer_.encode(reply)) for reply in replies) / seconds
        found["perplexity"] = model.perplexity(passages()["passage"])
    return found


def templated(prompt):
    messages = [{"role": "user", "content": prompt}]
    return AutoTokenizer.from_pretrained(NAME).apply_chat_template(
        messages, tokenize=False, add_generation_prompt=True
    )


@torch.inference_mode()
def transformers_rates(dtype, writes=False):
    peer, tokenizer = (
        AutoModelForCausalLM.from_pretrained(NAME, dtype=dtype),
        AutoTokenizer.from_pretrained(NAME),
    )
    found = {
        "reading": READ / best_seconds(partial(peer, torch.tensor(long_prompt()), logits_to_keep=1))
    }

    def chat(prompt, tokens):
        inputs = tokenizer(prompt, return_tensors="pt")
        ids = peer.generate(**inputs, max_new_tokens=tokens, do_sample=False)
        return tokenizer.decode(ids[0, inputs.input_ids.shape[1] :], skip_special_tokens=True)

    if writes:
        found["replies"], found["open"] = writing(
            chat, tokenizer.encode, list(map(templated, OPEN))
        )
    return found


def llama_cpp_rates():
    with tempfile.TemporaryDirectory() as folder:
        model, prompts = llama_cpp.q8_0_file(NAME, Path(folder)), list(map(templated, grounded()))
        found = dict(zip(["reading", "open"], llama_cpp.bench(model, READ, WRITTEN)))
        for key, write in {
            "grounded": llama_cpp.write,
            "lookup": llama_cpp.write_by_lookup,
        }.items():
            found[key] = pooled(write(model, prompt, WRITTEN) for prompt in prompts)
        return found | {"bytes": model.stat().st_size, "features": llama_cpp.features(model)}


@cache
def bandwidth():
    """The bytes a second that all threads together read from memory."""
    parts = np.ones((THREADS, 10**8 // THREADS))
    with ThreadPoolExecutor(THREADS) as pool:
        return parts.nbytes / best_seconds(lambda: list(pool.map(np.max, parts)), rounds=10)


def rate(tokens):
    return figure("{rate:,.0f} tokens a second", rate=tokens)


def against(job, our_rate, peer, peer_rate, target=None):
    verdict = (f"{target}×", our_rate >= target * peer_rate) if target else ()
    return row(job, rate(our_rate), beside(peer, rate(peer_rate), our_rate / peer_rate), *verdict)


def of_limit(tokens, size):
    """One token a pass can go no faster than memory supplies the `size` bytes of the weights."""
    wording = "{rate:,.0f} tokens a second, of a limit of {limit:,.0f} for {megabytes:,.0f} MB"
    return figure(wording, rate=tokens, limit=bandwidth() / size, megabytes=size / 1e6)


def limit_rows(exact, int8, cpp):
    theirs = beside(
        "llama.cpp", of_limit(cpp["open"], cpp["bytes"]), int8["undrafted"] / cpp["open"]
    )
    return [
        row("NumPy reads memory at", figure("{speed:.1f} GB a second", speed=bandwidth() / 1e9)),
        row("with no drafts, default precision", of_limit(exact["undrafted"], exact["bytes"])),
        row("with no drafts, int8", of_limit(int8["undrafted"], int8["bytes"]), theirs),
    ]


def perplexity_row(start, exact, int8):
    rise = int8 / exact - 1
    rounded = figure("{perplexity:.2f} ({rise:+.2%})", perplexity=int8, rise=rise)
    unrounded = beside("float32", figure("{perplexity:.2f}", perplexity=exact))
    return row(f"{start}perplexity, int8", rounded, unrounded, "within 1%", abs(rise) <= 0.01)


def quality_rows(exact, int8, float32):
    same = sum(a == b for a, b in zip(exact["replies"], float32["replies"], strict=True))
    agreed = figure("{same} of {all} replies", same=same, all=len(OPEN))
    sizes = [figure("{megabytes:,.0f} MB", megabytes=each["megabytes"]) for each in (exact, int8)]
    return [
        row("the same greedy text", agreed, "transformers, float32", "all", same == len(OPEN)),
        perplexity_row("", exact["perplexity"], int8["perplexity"]),
        row("memory that loading adds, default precision", sizes[0]),
        row("memory that loading adds, int8", sizes[1], "", "200 MB", int8["megabytes"] <= 200),
    ]


def speed_rows(exact, int8, float32, cpp, note=""):
    return [
        against(
            f"writing, default precision{note}",
            exact["open"],
            "transformers, float32",
            float32["open"],
            3,
        ),
        against(f"writing, int8{note}", int8["open"], "llama.cpp", cpp["open"], 1.5),
        against(
            f"writing from a passage, int8{note}", int8["grounded"], "llama.cpp", cpp["grounded"], 2
        ),
        against(
            f"writing from a passage, int8{note}", int8["grounded"], "llama-lookup", cpp["lookup"]
        ),
        against(f"reading, int8{note}", int8["reading"], "llama.cpp", cpp["reading"], 2),
        against(
            f"reading, default precision{note}",
            exact["reading"],
            "transformers, float32",
            float32["reading"],
            1,
        ),
    ]


def main():
    llama_cpp.check_installed()
    cpp = in_new_process(llama_cpp_rates)
    exact, int8 = in_new_process(ours, None), in_new_process(ours, "int8")
    float32, bfloat16 = (
        in_new_process(transformers_rates, "float32", True),
        in_new_process(transformers_rates, "bfloat16"),
    )
    rows = [
        *speed_rows(exact, int8, float32, cpp),
        against(
            "reading, default precision",
            exact["reading"],
            "transformers, bfloat16",
            bfloat16["reading"],
            1,
        ),
        row("sampling with top_p, int8", rate(int8["sampled"])),
        row(f"a batch of {2 * len(OPEN)} prompts, int8, reading included", rate(int8["batch"])),
        *limit_rows(exact, int8, cpp),
        *quality_rows(exact, int8, float32),
    ]
    if torch.backends.cpu.get_cpu_capability() == "AVX512":
        with patch.dict(os.environ, AVX2_ALONE):
            narrow = [in_new_process(ours, precision, False) for precision in (None, "int8")]
            float32 = in_new_process(transformers_rates, "float32", True)
        rows += speed_rows(*narrow, float32, cpp, ", AVX2 alone")
    report(
        "generation",
        f"SmolLM2-135M-Instruct. llama.cpp is at Q8_0, and its build has {cpp['features']}: one "
        f"without AVX2 is slower than it could be. Writing is greedy, for up to {WRITTEN} tokens a "
        f"prompt, and counts the time after the first token. It answers {len(OPEN)} open prompts, "
        "where llama.cpp's figure is llama-bench's best. Writing from a passage answers three "
        "questions of XQuAD and makes two edits. Drafts are on, as they are by default. Reading is "
        f"the best of three rounds of {READ} tokens. Perplexity is on {PASSAGES} passages. "
        "Memory is what from_pretrained adds, tokenizer included, once its modules are imported. "
        "With AVX2 alone, llama.cpp's figures are the same ones.",
        rows,
        ["numba", "torch", "transformers"],
    )


if __name__ == "__main__":
    main()
