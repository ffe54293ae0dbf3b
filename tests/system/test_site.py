"""The rendered site, in Chromium. Run `make docs` first."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import pytest
from bs4 import BeautifulSoup

from tools.notebooks import ROOT, lessons

SITE = ROOT / "_docs"
LESSON_PAGES = ["index.html", *(f"{path.stem[3:]}.html" for path in lessons())]


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_arguments):
        pass


@pytest.fixture(scope="module")
def address():
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=SITE)) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def changes_the_screen(control, screen):
    """Whether some setting of this control, reached by the keyboard, shows something else."""
    control.press("End")
    last = screen.inner_html()
    control.press("Home")
    for _ in range(3):
        if screen.inner_html() != last:
            return True
        control.press("ArrowDown" if control.get_attribute("type") is None else "ArrowRight")
    return False


@pytest.mark.parametrize("name", LESSON_PAGES)
def test_every_control_of_every_explorer_answers(page, address, name):
    page.goto(f"{address}/{name}")
    explorers = page.locator(".textnb-explorer").all()
    assert explorers
    for number in range(len(explorers)):
        controls = explorers[number].locator(".textnb-controls :is(select, input):enabled")
        for control in controls.all():
            assert changes_the_screen(control, explorers[number].locator(".textnb-screen"))
            control.evaluate(
                """input => {
                    input.value = input.defaultValue ?? input.querySelector("[selected]").value;
                    input.dispatchEvent(new Event("input"));
                }"""
            )
    assert page.faults == []


@pytest.mark.parametrize("name", LESSON_PAGES)
def test_a_lesson_fits_a_phone(page, address, name):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(f"{address}/{name}")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_a_solution_is_folded_under_its_exercise(page, address):
    page.goto(f"{address}/tasks.html")
    exercise = page.locator(".textnb-exercise").first
    assert not exercise.locator("pre").is_visible()
    exercise.get_by_text("Solution").click()
    assert "def next_word_probabilities" in exercise.locator("pre").inner_text()


def test_no_page_has_a_dead_link_an_outside_resource_or_a_picture_without_alt_text():
    pages = list(SITE.rglob("*.html"))
    assert len(pages) > len(LESSON_PAGES)
    for path in pages:
        soup = BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")
        assert all(picture.get("alt") for picture in soup.select("main img")), path
        for element in soup.select("[href], script[src]"):
            target = urlsplit(element.get("href") or element.get("src", ""))
            if target.netloc:
                assert element.name == "a", (path, target)
            elif target.path and not target.scheme:
                assert (path.parent / unquote(target.path)).exists(), (path, target)
