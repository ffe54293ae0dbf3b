"""Test set-up for the notebooks and for tests/: nothing is downloaded, and every frame is drawn."""

import os

import pytest

os.environ["HF_HUB_OFFLINE"] = "1"  # read when huggingface_hub is imported

from huggingface_hub import try_to_load_from_cache

from textnb.corpora.remote import DOWNLOADS
from textnb.explore.explorer import FRAMES_SETTING
from textnb.fetch import MODELS
from tools.notebooks import NEEDS

# An error in a widget's callback fails no cell, so explorers call their function on every frame.
os.environ[FRAMES_SETTING] = "1"


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail where a download is missing")


def pytest_configure(config):
    config.addinivalue_line("markers", "needs(name): reads a downloaded corpus or model")


def is_downloaded(name):
    if name in DOWNLOADS:
        return all(file.path.exists() for file in DOWNLOADS[name])
    model, files = MODELS[name]
    return all(isinstance(try_to_load_from_cache(model, file), str) for file in files)


def pytest_collection_modifyitems(config, items):
    for item in items:
        tags = item.cell.metadata.get("tags", []) if hasattr(item, "cell") else []
        needs = [tag.removeprefix(NEEDS) for tag in tags if tag.startswith(NEEDS)]
        needs += [name for mark in item.iter_markers("needs") for name in mark.args]
        missing = ", ".join(name for name in needs if not is_downloaded(name))
        if missing and not config.getoption("--no-skips"):
            item.add_marker(pytest.mark.skip(reason=f"needs {missing}: run `textnb fetch`"))
        elif missing:
            raise pytest.UsageError(f"{item.nodeid} needs {missing}: run `textnb fetch`")
