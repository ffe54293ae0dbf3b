"""The published figures are those of the results file."""

import json
import mmap
import time

import nbformat

from benchmarks import harness, page
from benchmarks.headlines import README, headline_table
from tools.notebooks import NBS


def test_the_readme_shows_the_stored_results():
    assert headline_table() in README.read_text(encoding="utf-8"), "run make bench"


def test_the_page_shows_every_stored_result():
    notebook = nbformat.read(NBS / "guide" / "benchmarks.ipynb", as_version=4)
    shown = [out.data["text/html"] for cell in notebook.cells for out in cell.get("outputs", [])]
    assert set(harness.stored()) == set(page.TITLES)
    assert shown == [
        view._repr_html_() for view in [page.misses(), *map(page.section, page.TITLES)]
    ]


def test_a_race_is_judged_by_the_peers_time_over_ours():
    line = harness.race("job", harness.Cost(0.5, 30), "peer", harness.Cost(2, 1200), 4)
    line = json.loads(json.dumps(line))
    assert (line["textnb"]["seconds"], line["peer"]["times"]) == (0.5, 4)
    assert harness.in_words(line) == {
        "job": "job",
        "textnb": "0.50 s, 30 MB",
        "peer": "peer: 2.0 s, 1,200 MB (4.0×)",
        "target": "4×",
        "met": "yes",
    }
    assert harness.race("job", 0.51, "peer", 2, 4)["met"] is False


def test_memory_that_a_job_lets_go_still_counts():
    def hold_briefly():
        # New pages: a bytes object may be given memory that an earlier test let go.
        with mmap.mmap(-1, 200_000_000) as held:
            for start in range(0, len(held), mmap.PAGESIZE):
                held[start] = 1
            time.sleep(0.2)

    assert 190 < harness.measured(hold_briefly)[1].megabytes < 260
