"""Lesson 23's adapters train and merge as those of peft do."""

import peft
import pytest
import torch
import transformers

from tests.tiny_llamas import save_llama
from textnb.generate.examples import Example
from textnb.generate.pretrained import load_gpt
from textnb.generate.tuning import examples_loss
from textnb.hub.families import llama
from textnb.models.gpt import GPT
from textnb.models.llama import Llama
from textnb.models.lora import answer_loss, merged, with_lora
from textnb.training import Batches, constant, seeded, train


def test_from_the_same_start_peft_has_the_same_losses_and_the_same_merged_model(tmp_path):
    folder = save_llama(tmp_path, attention_bias=True)
    with seeded(0):
        ours, ids = with_lora(load_gpt(folder)[0], r=4, alpha=6), torch.randint(200, (3, 12))
    config = peft.LoraConfig(r=4, lora_alpha=6, target_modules="all-linear")
    theirs = peft.get_peft_model(transformers.AutoModelForCausalLM.from_pretrained(folder), config)
    starts = [weight for name, weight in ours.named_parameters() if name.endswith(".A")]
    theirs_A = [weight for name, weight in theirs.named_parameters() if "lora_A" in name]
    for start, weight in zip(starts, theirs_A, strict=True):
        weight.data.copy_(start)
    counted = torch.arange(12) >= torch.tensor([[3], [7], [9]])

    def our_loss(network, ids):
        return answer_loss(network, ids[:, :-1], ids[:, 1:], counted[:, 1:])

    def their_loss(network, ids):
        return network(ids, labels=ids.masked_fill(~counted, -100)).loss

    our_run, their_run = (
        train(network, [(ids,)], loss, steps=8, schedule=constant, progress=False)
        for network, loss in [(ours, our_loss), (theirs, their_loss)]
    )
    assert our_run.losses == pytest.approx(their_run.losses, rel=1e-4)
    assert our_run.losses[-1] < our_run.losses[0] - 0.5
    arguments = llama.arguments(theirs.config.to_dict())
    expected = llama.weights(theirs.merge_and_unload().state_dict(), arguments)
    torch.testing.assert_close(dict(merged(ours).state_dict()), expected, atol=1e-3, rtol=0)


NETWORKS = [lambda: Llama(30, tied=True), lambda: GPT(30, 16, 2, 2, positions="learned", tied=True)]


@pytest.mark.parametrize("build", NETWORKS)
def test_adapting_and_merging_leave_what_they_were_given_and_keep_a_tie(build):
    with seeded(0):
        network, ids = build(), torch.randint(30, (2, 9))
        adapted = with_lora(network, r=2)
    design, before = repr(network), network(ids)
    train(adapted, [(ids,)], lambda model, ids: model(ids).mean(), steps=3, progress=False)
    tuned, plain = adapted(ids), merged(adapted)
    assert repr(network) == repr(plain) == design
    assert all(weight.requires_grad for weight in network.parameters())
    assert network(ids).equal(before) and adapted(ids).equal(tuned) and not tuned.allclose(before)
    torch.testing.assert_close(plain(ids), tuned, atol=1e-4, rtol=0)
    torch.testing.assert_close(merged(adapted, strength=0)(ids), before)
    assert plain.head.weight is plain.body.embedding.weight


@pytest.mark.parametrize("build", NETWORKS)
@pytest.mark.parametrize("starts", [(14, 13, 15), (10, 13, 15), (1, 1, 1)])
def test_reading_a_shared_opening_once_changes_no_loss_and_no_gradient(build, starts):
    with seeded(0):
        network = build()
    rows = [[*range(12), *ending] for ending in ([20, 21, 22], [20, 23], [24, 25, 26, 27])]
    [batch] = Batches(*zip(*map(Example, rows, starts)))
    loss = examples_loss(network, *batch)
    one_by_one = [
        network(torch.tensor([row]))[0].log_softmax(-1)[t - 1, row[t]]
        for row, start in zip(rows, starts)
        for t in range(start, len(row))
    ]
    expected, weights = -torch.stack(one_by_one).mean(), list(network.parameters())
    torch.testing.assert_close(loss, expected)
    gradients = (torch.autograd.grad(each, weights) for each in (loss, expected))
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-3)
