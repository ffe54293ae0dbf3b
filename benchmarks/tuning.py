"""A step of LoRA beside peft's: python -m benchmarks.tuning [MODEL]

With a model's name or folder, nothing is stored.
"""

import sys
import time
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

import textnb
from benchmarks.figures import figure
from benchmarks.harness import Cost, beside, in_new_process, measured, race, report, row
from textnb.corpora.numbers import spelled
from textnb.generate.examples import chat_example, text_examples
from textnb.generate.pretrained import PretrainedLanguageBackend, load_gpt
from textnb.generate.tuning import examples_loss
from textnb.hub.files import model_folder
from textnb.models.lora import with_lora
from textnb.training import Batch, Batches, constant, seeded, train

MODEL, RANK, ALPHA, STEPS, SAME = "HuggingFaceTB/SmolLM2-135M-Instruct", 8, 16, 8, 1e-3
METHOD = (
    "SmolLM2-135M-Instruct in float32, with adapters of rank 8 on every linear layer of its "
    "blocks. Both sides start from the same adapters, and take eight steps of Adam on the same "
    "batch, each in a new process. The time is that of the median step, and the memory is what "
    "training adds to the loaded model. With prompts and answers, textnb reads the system message "
    "once for the whole batch, and applies the head only where the loss counts; peft is used in "
    "the usual way, with the other labels masked."
)


class Run(NamedTuple):
    cost: Cost
    losses: list[float]


def batches(model: str) -> dict[str, Batch]:
    backend: Any = PretrainedLanguageBackend(model).load()
    reviews = textnb.load_corpus("imdb", "train")["text"].head(4).tolist()
    texts = [text_examples(backend.tokenizer_, [review], 128)[0] for review in reviews]
    chat = backend.tokenizer_, backend.template_, backend.stops_
    pairs = [
        chat_example(*chat, f"Write {spelled(n, 'en')} in digits.", str(n))
        for n in range(123, 999, 110)
    ]
    jobs = {"four windows of reviews": texts, "eight prompts and answers": pairs}
    return {job: next(iter(Batches(*zip(*examples)))) for job, examples in jobs.items()}


def with_peft(model: str) -> Any:
    import peft
    import transformers

    base = transformers.AutoModelForCausalLM.from_pretrained(model_folder(model), dtype="float32")
    config = peft.LoraConfig(r=RANK, lora_alpha=ALPHA, target_modules="all-linear")
    return peft.get_peft_model(base, config)


def peft_loss(network: Any, ids: Tensor, real: Tensor, starts: Tensor) -> Tensor:
    counted = real & (torch.arange(ids.shape[1]) >= starts[:, None])
    return network(ids, labels=ids.masked_fill(~counted, -100), use_cache=False).loss


def run(model: str, batch: Batch, ours: bool) -> Run:
    network = with_lora(load_gpt(model)[0], RANK, ALPHA) if ours else with_peft(model)
    with seeded(0), torch.no_grad():
        for name, weight in network.named_parameters():
            if name.endswith(".A") or "lora_A" in name:
                weight.uniform_(-1, 1).div_(weight.shape[1] ** 0.5)
    clock = []

    def loss(*given: Any) -> Tensor:
        clock.append(time.perf_counter())
        return (examples_loss if ours else peft_loss)(*given)

    settings: dict[str, Any] = {"learning_rate": 3e-4, "schedule": constant, "progress": False}
    history, cost = measured(lambda: train(network, [batch], loss, steps=STEPS, **settings))
    return Run(Cost(float(np.median(np.diff(clock))), cost.megabytes), history.losses)


def main() -> None:
    model, rows = [*sys.argv[1:], MODEL][0], []
    for job, batch in batches(model).items():
        ours, theirs = (in_new_process(run, model, batch, side) for side in (True, False))
        rows.append(race(f"a LoRA step on {job}", ours.cost, "peft", theirs.cost, 1))
        our_losses, their_losses = (
            figure("from {first:.4f} to {last:.4f}", first=losses[0], last=losses[-1])
            for losses in (ours.losses, theirs.losses)
        )
        same = np.allclose(ours.losses, theirs.losses, rtol=0, atol=SAME)
        target = f"within {SAME} at every step"
        rows.append(row("its loss", our_losses, beside("peft", their_losses), target, same))
    if sys.argv[1:]:
        print(*rows, sep="\n")
    else:
        report("tuning", METHOD, rows, ["torch", "transformers", "peft"])


if __name__ == "__main__":
    main()
