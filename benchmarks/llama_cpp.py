"""llama.cpp as a peer. Its programs must be on PATH: conda-forge's `llama.cpp` has them."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import gguf

from benchmarks.harness import THREADS
from textnb.generate.pretrained import load_gpt
from textnb.hub.files import model_folder

PROGRAMS = ["llama-quantize", "llama-bench", "llama-completion", "llama-lookup"]
# llama.cpp pairs neighbours for its rotary positions, as we do, so only the names differ.
NAMES = {
    "body.embedding": "token_embd",
    "body.norm": "output_norm",
    "body.blocks": "blk",
    "attention_norm": "attn_norm",
    "attention.query": "attn_q",
    "attention.key": "attn_k",
    "attention.value": "attn_v",
    "attention.output": "attn_output",
    "feed_forward_norm": "ffn_norm",
    "feed_forward.gate": "ffn_gate",
    "feed_forward.expand": "ffn_up",
    "feed_forward.contract": "ffn_down",
}


def check_installed() -> None:
    if missing := [program for program in PROGRAMS if not shutil.which(program)]:
        raise SystemExit(f"{missing[0]} is not on PATH. Install llama.cpp, from conda-forge say.")


def _run(*command: object) -> subprocess.CompletedProcess[str]:
    options = {"capture_output": True, "encoding": "utf-8", "errors": "replace"}
    return subprocess.run(list(map(str, command)), stdin=subprocess.DEVNULL, check=True, **options)


def _add_tokenizer(writer: gguf.GGUFWriter, name: str, end: int) -> None:
    stored = json.loads((model_folder(name) / "tokenizer.json").read_bytes())
    ids, special = stored["model"]["vocab"], {token["id"] for token in stored["added_tokens"]}
    kinds = gguf.TokenType.NORMAL, gguf.TokenType.CONTROL
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(ids, key=ids.get))
    writer.add_token_types([kinds[i in special] for i in range(len(ids))])
    writer.add_token_merges(stored["model"]["merges"])
    writer.add_eos_token_id(end)
    writer.add_add_bos_token(False)


def q8_0_file(name: str, folder: Path) -> Path:
    """Write a SmolLM2 model for llama.cpp, and have it quantize that."""
    network, tokenizer = load_gpt(name)
    s, writer = network.body.settings, gguf.GGUFWriter(folder / "float32.gguf", "llama")
    writer.add_context_length(s.window)
    writer.add_embedding_length(s.d)
    writer.add_block_count(s.layers)
    writer.add_feed_forward_length(s.hidden)
    writer.add_head_count(s.heads)
    writer.add_head_count_kv(s.kv_heads)
    writer.add_layer_norm_rms_eps(s.epsilon)
    writer.add_rope_freq_base(s.base)
    _add_tokenizer(writer, name, tokenizer.end_id)
    for key, weight in network.named_parameters():  # the tied head is not listed again
        theirs = re.sub("|".join(NAMES), lambda found: NAMES[found[0]], key)
        writer.add_tensor(theirs, weight.detach().numpy())
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    _run("llama-quantize", folder / "float32.gguf", folder / "q8_0.gguf", "Q8_0")
    return folder / "q8_0.gguf"


def bench(model: Path, read: int, written: int) -> list[float]:
    """By llama-bench: the best tokens a second in reading, and in writing."""
    settings = "-t", THREADS, "-p", read, "-n", written, "-r", 3, "-o", "json"
    results = json.loads(_run("llama-bench", "-m", model, *settings).stdout)
    return [max(result["samples_ts"]) for result in results]


def _continue(program: str, model: Path, prompt: str, tokens: int, *more: str) -> str:
    settings = "-t", THREADS, "-n", tokens, "-c", 1024, "--temp", 0, *more
    return _run(program, "-m", model, "-p", prompt, *settings).stderr


def write(model: Path, prompt: str, tokens: int) -> tuple[int, float]:
    """The tokens that llama.cpp writes after its first, and the seconds that they take."""
    log = _continue("llama-completion", model, prompt, tokens, "-no-cnv")
    [(milliseconds, count)] = re.findall(r" eval time = +([\d.]+) ms / +(\d+) runs", log)
    return int(count), float(milliseconds) / 1000


def write_by_lookup(model: Path, prompt: str, tokens: int) -> tuple[int, float]:
    """The same, with llama.cpp's own drafts from the prompt."""
    log = _continue("llama-lookup", model, prompt, tokens)
    [(count, seconds)] = re.findall(r"decoded +(\d+) tokens in +([\d.]+) seconds", log)
    return int(count) - 1, float(seconds)


def features(model: Path) -> str:
    """What this build can use of the processor, which decides much of its speed."""
    [line] = re.findall(r"system_info: .*", _continue("llama-completion", model, "A", 1, "-no-cnv"))
    return ", ".join(re.findall(r"(\w+) = 1 \|", line.partition("CPU :")[2]))
