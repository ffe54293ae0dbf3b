"""The compiled forward pass gives what the lessons' networks give, in less memory."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import llvmlite.binding as llvm
import numpy as np
import pytest
import torch
from llvmlite import ir
from numba import njit
from numba.core.codegen import JITCPUCodegen

import textnb
from tests.tiny_llamas import save_llama
from textnb import LanguageModel, decoding
from textnb.generate import compiled, passes
from textnb.generate.compiled import CompiledModel
from textnb.generate.drafts import draft
from textnb.generate.network import NetworkModel
from textnb.generate.packed import PackedNetwork
from textnb.generate.pretrained import load_gpt
from textnb.kernels import products, tasks
from textnb.models.gpt import GPT
from textnb.models.llama import Llama
from textnb.training import seeded
from tools.notebooks import ROOT

V, ARM = 70, "aarch64-unknown-linux-gnu"
NETWORKS = {
    "our GPT": lambda: GPT(V, 24, 3, 2, 150, activation="squared_relu"),
    "GPT-2": lambda: GPT(V, 40, 1, 2, 150, "learned", hidden=50, tied=True),
    "sinusoidal": lambda: GPT(V, 10, 2, 1, 9, "sinusoidal", activation="relu"),
    "no positions": lambda: GPT(V, 7, 1, 1, 1, "none"),
    "Llama": lambda: Llama(V, window=150, tied=True),
    "wide heads": lambda: Llama(
        V, d=20, heads=3, kv_heads=1, d1=72, hidden=9, window=40, biases=("key", "gate", "output")
    ),
}


def network(name="Llama", dtype=torch.float32):
    """With no bias 0 and no gain 1, in float32, and with values that `dtype` holds."""
    with seeded(0), torch.no_grad():
        built = NETWORKS[name]()
        for weight in built.parameters():
            weight.add_((1 if weight.ndim == 1 else 0.1) * torch.randn_like(weight))
    return built.to(dtype).float()


def backend(built, precision=None):
    model = CompiledModel()
    model.precision = precision
    return model.use(built, V, 0)


def ids(*shape, seed=0):
    return np.random.default_rng(seed).integers(1, V, shape)


def close(found, expected):
    np.testing.assert_allclose(found, expected, rtol=1e-4, atol=3e-4)


@pytest.fixture
def four_threads(monkeypatch):
    monkeypatch.setattr(passes, "_threads", lambda network, tokens: 4)


@pytest.mark.parametrize("dtype", ["float32", "bfloat16", "float16", "int8"])
@pytest.mark.parametrize("name", NETWORKS)
def test_scores_are_those_of_the_lessons_network(name, dtype):
    built = network(name, torch.float32 if dtype == "int8" else getattr(torch, dtype))
    ours = backend(built, "int8" if dtype == "int8" else None)
    assert ours._held.panels.dtype == dtype
    for given, kept in zip(built.parameters(), ours.network_.parameters(), strict=True):
        assert (given - kept).abs().max() <= (given.abs().max() / 30 if dtype == "int8" else 0)
    plain = NetworkModel().use(ours.network_, V, 0)
    stream = np.concatenate([[0], ids(170), [0, 0], ids(3), [0]])
    close(ours.log_probs(stream), plain.log_probs(stream))
    rows, state = ids(2, 170), None
    for length in [1, 2, 3, 31, 32, 33, 34, 100, 149, 150, 151, 170]:  # past the cache and window
        scores, state = ours.step(rows[:, :length], state)
        close(scores, plain.step(rows[:, :length])[0])


def test_a_tokens_scores_do_not_depend_on_its_company_or_the_threads(monkeypatch):
    model, rows = backend(network(), "int8"), ids(13, 40)
    alone = [model.step(row[None, i:])[0][0] for i, row in enumerate(rows)]
    padded = np.where(np.arange(40) < np.arange(13)[:, None], decoding.PADDING, rows)
    for threads in (1, 2, 5):
        monkeypatch.setattr(passes, "_threads", lambda network, tokens, n=threads: n)
        assert np.array_equal(model.step(padded)[0], alone)


def test_beams_find_what_they_find_in_torch():
    found = [
        decoding.beam_search(model.step, ids(2, 30), max_tokens=12, beams=3)
        for model in (backend(network()), NetworkModel().use(network(), V, 0))
    ]
    assert found[0] == found[1]


def test_a_state_may_be_taken_back_or_used_for_another_text():
    model, row = backend(network()), ids(1, 50)
    _, state = model.step(row)
    for other in (row[:, :20], row, ids(1, 30, seed=1), row):
        scores, state = model.step(other, state)
        assert np.array_equal(scores, model.step(other)[0])
        scores[:] = np.nan  # the caller may write into them


@pytest.mark.parametrize("temperature", [0, 0.3, 1])
@pytest.mark.parametrize("name", ["GPT-2", "Llama", "sinusoidal"])
def test_drafts_save_passes_and_change_no_token(name, temperature, monkeypatch):
    model, counts, texts = backend(network(name)), [], []
    real = compiled.scores_of
    monkeypatch.setattr(compiled, "scores_of", lambda *given: counts.append(1) or real(*given))
    for most in (compiled.MOST_DRAFTED, 0):
        monkeypatch.setattr(compiled, "MOST_DRAFTED", most)
        settings = {"max_tokens": 200, "temperature": temperature, "random_state": 0}
        texts.append(decoding.sample(model.step, ids(1, 5), **settings))
    assert texts[0] == texts[1]
    assert temperature or len(counts) < 2 * 200


def test_a_draft_continues_the_latest_of_the_longest_matches():
    for seed in range(200):
        text = np.random.default_rng(seed).integers(0, 3, 1 + seed % 25).tolist()
        matches = [
            (n, end)
            for n in range(1, 6)
            for end in range(n, len(text))
            if text[end - n : end] == text[-n:]
        ]
        n, end = max(matches, default=(1, 0))
        assert draft(np.array(text), 4).tolist() == (text[end:] * 4)[: n - 1]


def test_the_cache_grows_with_the_text_and_not_the_window():
    model = backend(Llama(V, window=10**7))
    sizes = [model.step(ids(1, length))[1].each[0].cache.nbytes for length in (10, 300)]
    assert sizes[0] < sizes[1] < 10**6


def test_calls_from_several_threads_do_not_meet(four_threads):
    model = backend(network())

    def write(seed):
        return decoding.greedy(model.step, ids(1, 9, seed=seed), max_tokens=15)

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(write, range(6))) == list(map(write, range(6)))


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer")
def test_stop_ends_a_long_reading_and_the_model_still_works(four_threads):
    model = backend(Llama(V, window=10**6))
    expected = model.step(ids(1, 20))[0]
    before, start = signal.signal(signal.SIGVTALRM, signal.default_int_handler), time.process_time()
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.1)
    with pytest.raises(KeyboardInterrupt):
        model.step(ids(1, 200_000))  # minutes of work
    signal.signal(signal.SIGVTALRM, before)
    assert time.process_time() - start < 2
    assert np.array_equal(model.step(ids(1, 20))[0], expected)


def test_threads_are_given_up_while_they_lose_their_cores(monkeypatch):
    monkeypatch.setattr(tasks, "thread_count", lambda: 2)
    monkeypatch.setattr(tasks, "_crowding", tasks._Crowding())
    for _ in range(2):
        assert tasks.free_threads(8) == 2
        tasks.share_tasks(lambda counters: time.sleep(0.11 * (counters[0] == 0)) or tasks.DONE, 2)
    assert tasks.free_threads(8) == 1
    later = time.monotonic() + 1
    monkeypatch.setattr(time, "monotonic", lambda: later)
    assert tasks.free_threads(8) == 2


def test_torchs_limit_on_threads_is_kept(monkeypatch):
    monkeypatch.setattr(torch, "get_num_threads", lambda: 1)
    assert passes._threads(PackedNetwork(network()), tokens=10**6) == 1


def test_a_network_off_the_cpu_is_not_packed():
    elsewhere = network().to("meta")
    model = backend(elsewhere)
    assert model.network_ is elsewhere
    model._held = network()  # as if the device could compute
    close(model.step(ids(1, 9))[0], backend(network()).step(ids(1, 9))[0])


def test_weights_that_diverged_are_reported():
    broken = network()
    broken.body.blocks[0].feed_forward.gate.weight.data[0, 0] = torch.nan
    for precision in (None, "int8"):
        with pytest.raises(ValueError, match="NaN"):
            decoding.greedy(backend(broken, precision).step, ids(1, 9), max_tokens=1)


def test_int8_is_a_setting_that_survives_a_save(tmp_path):
    folder = save_llama(tmp_path / "model", dtype=torch.bfloat16, tie_word_embeddings=True)
    exact, model = (LanguageModel.from_pretrained(folder, precision=p) for p in (None, "int8"))
    assert exact.backend_._held.panels.weights.itemsize == 2
    assert model.backend_._held.panels.weights.itemsize == 1
    texts = ["The plot was thin, but I loved it."]
    assert 0 < abs(model.perplexity(texts) / exact.perplexity(texts) - 1) < 0.05
    model.save(tmp_path / "saved")
    assert np.array_equal(textnb.load(tmp_path / "saved").log_probs(texts), model.log_probs(texts))
    named = LanguageModel.from_pretrained(folder, precision="float32")
    assert np.array_equal(named.log_probs(texts), exact.log_probs(texts))
    with pytest.raises(ValueError, match="precision must be"):
        LanguageModel.from_pretrained(folder, precision="int4")
    with pytest.raises(ValueError, match="does not take the setting precision"):
        LanguageModel("transformer", precision="int8").fit(texts)


@pytest.mark.needs("distilgpt2")
def test_int8_hardly_moves_gpt2s_probabilities_and_rounds_once():
    exact, tokenizer = load_gpt("distilbert/distilgpt2")
    packed = PackedNetwork(exact, "int8")
    rounded = packed.unpacked()
    text = torch.tensor([tokenizer.encode(textnb.load_corpus("rotten_tomatoes")["text"][0])])
    with torch.no_grad():
        p, q = (each(text)[0].log_softmax(-1) for each in (exact, rounded))
    assert (p.exp() * (p - q)).sum(-1).mean() < 0.005
    again = PackedNetwork(rounded, "int8").panels
    assert np.array_equal(again.weights, packed.panels.weights)
    assert np.array_equal(again.scales, packed.panels.scales)


PRODUCTS = """
import numpy as np, torch
from textnb.generate.panels import Panels
from textnb.kernels.products import HOLDERS, multiply

weights = torch.randn(32, 50, generator=torch.manual_seed(0)) * torch.logspace(-7, 1, 32)[:, None]
for dtype in HOLDERS:
    panels = Panels([(32, 50)], dtype)
    panels.write(0, weights)
    for rows in range(1, 10):
        x, out = torch.rand(rows, 50).numpy(), np.empty((rows, 32), np.float32)
        multiply(x, panels.weights, panels.scales, 0 * panels.scales, out)
        expected = x @ panels.read(0, np.arange(32)).T
        assert (abs(out - expected) <= 1e-5 * weights.abs().sum(1).numpy()).all(), (dtype, rows)
"""


def test_products_are_right_on_a_processor_with_no_extensions(tmp_path):
    plain = {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)}
    subprocess.run([sys.executable, "-c", PRODUCTS], cwd=ROOT, env=os.environ | plain, check=True)


def arm_assembly(source):
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    machine = llvm.Target.from_triple(ARM).create_target_machine()
    module = llvm.parse_assembly(source)
    module.triple, module.data_layout = ARM, str(machine.target_data)
    return machine.emit_assembly(module)


def test_the_handwritten_code_compiles_for_arm(monkeypatch):
    monkeypatch.setattr(JITCPUCodegen, "magic_tuple", lambda self: (ARM, "generic", "+neon"))
    tile, x = njit(products.multiply_tile.py_func, _nrt=False), np.ones((6, 32), np.float32)
    tile(x, np.ones((32, 32), np.int8), out := np.empty_like(x))
    assert (out == 32).all()
    assembly = arm_assembly(tile.inspect_llvm(tile.signatures[0]))
    assert "fmla\tv" in assembly and "prfm" in assembly

    function = ir.Function(ir.Module(), ir.FunctionType(ir.VoidType(), []), "wait")
    builder = ir.IRBuilder(function.append_basic_block())
    tasks._pause._defn(None)[1](tile.targetctx, builder, None, [])
    builder.ret_void()
    assert "isb" in arm_assembly(str(function.module).replace("unknown-unknown-unknown", ARM))


@pytest.mark.needs("smollm_instruct")
@pytest.mark.skipif(sys.platform != "linux", reason="other systems count memory in other ways")
def test_no_float_copy_lingers_after_loading(tmp_path):
    program = """
import psutil, sys, textnb, textnb.generate.pretrained
load, size = textnb.LanguageModel.from_pretrained, lambda: psutil.Process().memory_info().rss
start, model = size(), load("HuggingFaceTB/SmolLM2-135M-Instruct", precision="int8")
assert size() - start < 200e6, size() - start
model.save(sys.argv[1])
start, again = size(), textnb.load(sys.argv[1])
assert size() - start < 200e6, size() - start
"""
    subprocess.run([sys.executable, "-c", program, tmp_path], cwd=ROOT, check=True)
