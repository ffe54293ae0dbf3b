"""An unchanged script under torchrun, with two processes on loopback."""

import json
import os
import subprocess
import sys

import textnb
from tests.tiny_llamas import save_llama

SCRIPT = """
import hashlib, json, os, pathlib, textnb

rank = os.environ.get("RANK", "alone")
train, valid = (textnb.load_corpus("rotten_tomatoes", split) for split in ("train", "valid"))
classifier = textnb.TextClassifier("cnn", dim=32, epochs=3, embeddings="random")
classifier.fit(train["text"], train["label"]).save(folder := f"model-{rank == 'alone'}")
classifier = textnb.load(folder)

# No seed and a limit in seconds: the processes must still agree on everything.
writer = textnb.LanguageModel("transformer", dim=16, layers=1, seconds=0.5, random_state=None)
writer.fit(train["text"].head(200))
sources = [str(number) for number in range(41)]
translator = textnb.Translator(dim=16, layers=1, epochs=2).fit(sources, sources)
tuned = textnb.LanguageModel("./llama", steps=40, batch_size=1, learning_rate=0.02, random_state=1)
tuned.fit(["a river", "12"], ["a user", "thin"])  # each process gets one of the two

networks = [model.backend_.network_ for model in (classifier, writer, translator, tuned)]
weights = b"".join(w.detach().numpy().tobytes() for n in networks for w in n.parameters())
result = {
    "weights": hashlib.sha256(weights).hexdigest(),
    "steps": classifier.backend_.history_.steps,
    "accuracy": classifier.score(valid["text"], valid["label"]),
    "replies": tuned.chat(["a river", "12"], temperature=0),
}
pathlib.Path(f"{rank}.json").write_text(json.dumps(result))
"""


def test_two_processes_share_the_work_agree_save_and_load(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    save_llama(tmp_path / "llama")
    environment = os.environ | {"CUDA_VISIBLE_DEVICES": "", "OMP_NUM_THREADS": "1"}
    if sys.platform == "linux":
        environment["GLOO_SOCKET_IFNAME"] = "lo"
    torchrun = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--local-addr=127.0.0.1"]
    torchrun += ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0"]
    for launcher in (torchrun, []):
        command = [sys.executable, *launcher, "script.py"]
        subprocess.run(command, cwd=tmp_path, env=environment, check=True, timeout=600)

    first, second, alone = (
        json.loads((tmp_path / f"{rank}.json").read_text()) for rank in (0, 1, "alone")
    )
    assert first == second
    assert first["replies"] == ["a user", "thin"]
    assert first["steps"] == (alone["steps"] + 1) // 2
    assert first["accuracy"] > max(alone["accuracy"] - 0.03, 0.68)
    valid = textnb.load_corpus("rotten_tomatoes", "valid")
    saved = textnb.load(tmp_path / "model-False")
    assert saved.score(valid["text"], valid["label"]) == first["accuracy"]
