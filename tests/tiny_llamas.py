"""Folders that hold small Llamas with random weights, and tokenizers of each usual kind."""

import json

import torch
import transformers
from tokenizers import (
    Tokenizer,
    decoders,
    models,
    normalizers,
    pre_tokenizers,
    processors,
    trainers,
)

from textnb.training import seeded

SPECIAL = ["<unk>", "<s>", "</s>", "<|turn|>"]
TEXTS = ["The plot was thin, but I loved it.", "a river, a user and an assistant 12"] * 3
TEMPLATE = (
    "{{ bos_token }}{% for m in messages %}"
    "{{ '<|' + 'turn|>' + m['role'] + '\n' + m['content'] | trim + eos_token }}\n"
    "{% endfor %}{% if add_generation_prompt %}<|turn|>assistant\n{% endif %}"
)


def _byte_level():
    tokenizer = Tokenizer(models.BPE())
    cutters = [pre_tokenizers.Digits(True), pre_tokenizers.ByteLevel(add_prefix_space=False)]
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(cutters)
    tokenizer.decoder = decoders.ByteLevel()
    options = {"special_tokens": SPECIAL, "initial_alphabet": pre_tokenizers.ByteLevel.alphabet()}
    tokenizer.train_from_iterator(TEXTS, trainers.BpeTrainer(show_progress=False, **options))
    return tokenizer


def _sentencepiece():
    """As Llama 2's file has it: spaces are ▁, and what the vocabulary lacks falls back on bytes."""
    learner = Tokenizer(models.BPE())
    learner.pre_tokenizer = pre_tokenizers.Metaspace()
    learner.train_from_iterator(TEXTS, trainers.BpeTrainer(show_progress=False))
    learned = json.loads(learner.to_str())["model"]
    pieces = [*SPECIAL, *(f"<0x{byte:02X}>" for byte in range(256)), *learned["vocab"]]
    vocabulary, merges = {p: i for i, p in enumerate(pieces)}, list(map(tuple, learned["merges"]))
    tokenizer = Tokenizer(models.BPE(vocabulary, merges, unk_token="<unk>", byte_fallback=True))
    tokenizer.normalizer = normalizers.Sequence(
        [normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")]
    )
    steps = [decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse()]
    tokenizer.decoder = decoders.Sequence([*steps, decoders.Strip(" ", left=1)])
    return tokenizer


def _unigram():
    """Its special tokens are pieces like any other, which plain text could reach."""
    pieces = [*SPECIAL, *"▁\n", *map(chr, range(33, 127)), "▁the", "▁a", "▁plot"]
    tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=0))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="first")
    tokenizer.decoder = decoders.Metaspace(prepend_scheme="first")
    return tokenizer


TOKENIZERS = {
    "bytes": _byte_level,
    "sentencepiece": _sentencepiece,
    "LlamaTokenizer": _sentencepiece,
    "unigram": _unigram,
}


def edit_json(path, **settings):
    """Change some settings. One that is `...` is removed."""
    merged = json.loads(path.read_bytes()) | settings
    path.write_text(json.dumps({key: value for key, value in merged.items() if value is not ...}))


def save_llama(folder, tokenizer="bytes", kind="llama", shard="1GB", dtype=None, **settings):
    """Save a small model of this `model_type`. All but "bytes" tokenizers start with <s>."""
    inner = TOKENIZERS[tokenizer]()
    inner.add_special_tokens(SPECIAL)
    if tokenizer != "bytes":
        inner.post_processor = processors.TemplateProcessing("<s> $A", special_tokens=[("<s>", 1)])
    names = {"unk_token": "<unk>", "bos_token": "<s>", "eos_token": "</s>"}
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=inner, chat_template=TEMPLATE, **names
    ).save_pretrained(folder)
    if tokenizer == "LlamaTokenizer":
        edit_json(folder / "tokenizer_config.json", tokenizer_class=tokenizer)
    usual = {"hidden_size": 24, "intermediate_size": 40, "num_hidden_layers": 2}
    usual |= {"num_attention_heads": 6, "num_key_value_heads": 2, "max_position_embeddings": 128}
    usual |= {"vocab_size": inner.get_vocab_size(), "bos_token_id": 1, "eos_token_id": 2}
    config = transformers.AutoConfig.for_model(kind, **usual | settings)
    with seeded(0), torch.no_grad():
        network = transformers.AutoModelForCausalLM.from_config(config)
        for weight in network.parameters():  # so that no bias is 0 and no norm 1
            weight.add_(0.3 * torch.randn_like(weight))
    network.to(dtype).save_pretrained(folder, max_shard_size=shard)
    return folder
