"""A lesson in a real JupyterLab, started by `textnb lab`."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from textnb.explore.explorer import FRAMES_SETTING


@pytest.fixture
def lab(tmp_path):
    """The address and the token of a JupyterLab with settings of its own."""
    environment = {name: value for name, value in os.environ.items() if name != FRAMES_SETTING}
    environment |= {f"JUPYTER_{name}_DIR": str(tmp_path / name) for name in ("CONFIG", "DATA")}
    settings = tmp_path / "CONFIG/lab/user-settings/@jupyterlab/notebook-extension"
    settings.mkdir(parents=True)
    # Otherwise the cells that are off the screen are not in the page.
    (settings / "tracker.jupyterlab-settings").write_text('{"windowingMode": "none"}')
    command = [Path(sys.executable).with_name("textnb"), "lab", tmp_path / "course"]
    command += ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--expose-app-in-browser"]
    command += ["--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
    command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as server:
        for line in server.stderr:
            if found := re.search(r"(http://127\.0\.0\.1:\d+)\S*token=(\w+)", line):
                break
        yield found.groups()
        server.terminate()
        server.communicate()


def test_a_lesson_shows_runs_explores_and_checks(page, lab):
    address, token = lab
    page.goto(f"{address}/lab/tree/01_tasks.ipynb?token={token}")
    expect.set_options(timeout=180_000)

    # Not yet run: the stored figures and a still, with no broken widget.
    expect(page.get_by_text("A still. Run the cell")).to_be_visible()
    expect(page.get_by_alt_text("The classifier beats the baseline")).to_be_visible()
    assert "widget" not in page.locator(".jp-Notebook").inner_text().lower()

    stub = page.locator(".jp-Cell", has_text="def accuracy(")
    stub.locator(".cm-content").fill(
        "exercises.accuracy.check(lambda guesses, labels: guesses == labels)"
    )
    page.wait_for_function(
        "jupyterapp.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
    )
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    assert page.locator("[data-mime-type='application/vnd.jupyter.stderr']").count() == 0
    expect(page.get_by_text("Compare them item by item")).to_be_visible()

    screen = page.locator(".widget-html-content").last
    expect(screen).to_contain_text("Verdict: pos")
    page.locator(".widget-textarea textarea").fill("An awful <b>waste</b> of $5 or $6")
    expect(screen).to_contain_text("Verdict: neg")
    expect(screen).to_contain_text("< b > waste < / b > of $ 5 or $ 6")
