"""The rendered site, in Chromium. Run `make docs` first."""

import io
import json
import re
import threading
import zipfile
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from bs4 import BeautifulSoup
from nbdev.doclinks import nbpath2html
from PIL import Image, ImageStat
from playwright.sync_api import expect

from textnb.teaching.explorer import FRAMES_MIME
from textnb.teaching.student import student_notebook
from tools.notebooks import NBS, ROOT, lessons, notebooks

SITE = ROOT / "_docs"
FAULTS = Path(__file__).with_name("page_faults.js").read_text(encoding="utf-8")
PHONE, LAPTOP = {"width": 390, "height": 800}, {"width": 1280, "height": 800}


def page_of(notebook):
    """A notebook's page, as a path within the site. nbdev drops a leading number."""
    return nbpath2html(notebook.relative_to(NBS)).as_posix()


ALL_PAGES = [page_of(path) for path in notebooks()]
COURSE = ["index.html", *map(page_of, lessons())]
LESSONS = COURSE[1:]
GUIDES = [name for name in ALL_PAGES if name.startswith("guide/")]
WITH_EXPLORERS = [
    page_of(path) for path in notebooks() if f'"{FRAMES_MIME}": '.encode() in path.read_bytes()
]


@cache
def parsed(name):
    return BeautifulSoup((SITE / name).read_text(encoding="utf-8"), "html.parser")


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


def try_every_control(explorer):
    controls = explorer.locator(".textnb-controls :is(select, input):visible").all()
    assert controls
    for number, control in enumerate(controls):
        if number:
            controls[number - 1].press("Tab")
            expect(control).to_be_focused()
        assert changes_the_screen(control, explorer.locator(".textnb-screen"))
        control.evaluate(
            """input => {
                input.value = input.defaultValue ?? input.querySelector("[selected]").value;
                input.dispatchEvent(new Event("input"));
            }"""
        )


def faults_at_both_widths(page, name):
    """What is cut off, too small or too faint on the open page, with every fold open."""
    page.evaluate("document.querySelectorAll('main details').forEach(fold => fold.open = true)")
    faults = []
    for size, scheme in [(PHONE, "dark"), (LAPTOP, "light")]:
        page.set_viewport_size(size)
        page.emulate_media(color_scheme=scheme)
        expect(page.locator(f"body.quarto-{scheme}")).to_be_attached()
        faults += [f"{name} at {size['width']} px: {fault}" for fault in page.evaluate(FAULTS)]
    return faults


MAIN_PAGES = sorted({*COURSE, *GUIDES, *WITH_EXPLORERS, "api/index.html"})


@pytest.mark.parametrize("name", MAIN_PAGES)
def test_a_page_can_be_read_whole_and_its_explorers_answer_to_the_keyboard(page, address, name):
    page.goto(f"{address}/{name}")
    explorers = page.locator(".textnb-explorer").all()
    assert bool(explorers) == (name in WITH_EXPLORERS or name in COURSE)
    for explorer in explorers:
        try_every_control(explorer)
    faults = faults_at_both_widths(page, name) + page.faults
    assert not faults, "\n".join(faults)


def test_the_pages_of_source_can_be_read_whole(page, address):
    """They differ only in their `main`, so one page shows each in turn, which is far quicker."""
    names = sorted(set(ALL_PAGES) - set(MAIN_PAGES))
    page.goto(f"{address}/{names[0]}")
    show = "html => document.querySelector('main').innerHTML = html"
    faults = []
    for size in (PHONE, LAPTOP):
        page.set_viewport_size(size)
        for name in names:
            page.evaluate(show, parsed(name).main.decode_contents())
            faults += [f"{name} at {size['width']} px: {fault}" for fault in page.evaluate(FAULTS)]
    assert not faults + page.faults, "\n".join(faults + page.faults)


@pytest.mark.parametrize(
    ("html", "fault"),
    [
        ('<p style="overflow:hidden;white-space:nowrap">' + "word " * 40, "is cut off"),
        ('<p style="overflow:auto;white-space:nowrap">' + "word " * 40, "scrolls with no sign"),
        ('<p style="width:500px">word', "runs off the page"),
        ('<p style="color:#fff">word', "is too faint"),
        ('<img width=300 src="data:image/svg+xml,{svg}">', "has labels 5 px high"),
        ('<img width=900 style="max-width:none" src="data:image/svg+xml,{svg}">', "cuts off"),
    ],
)
def test_the_check_finds_a_planted_fault(page, address, html, fault):
    svg = "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 900 50'>"
    svg += "<text x='880' y='20' font-size='15'>a label</text></svg>"
    page.set_viewport_size(PHONE)
    page.goto(f"{address}/guide/install.html")
    add = "(main, html) => main.insertAdjacentHTML('beforeend', html)"
    page.locator("main").evaluate(add, html.replace("{svg}", svg))
    assert fault in "\n".join(page.evaluate(FAULTS))


def brightness(element):
    return ImageStat.Stat(Image.open(io.BytesIO(element.screenshot())).convert("L")).median[0]


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("api/display/plots.html", "main img"),
        ("api/teaching/drawing.html", "main img"),
        ("api/teaching/attention.html", ".textnb-head"),
        ("index.html", ".textnb-explorer"),
    ],
)
def test_a_reader_who_prefers_dark_gets_dark_figures_and_explorers(page, address, name, kind):
    page.emulate_media(color_scheme="dark")
    page.goto(f"{address}/{name}")
    assert brightness(page.locator(kind).first) < 70
    page.locator(".quarto-color-scheme-toggle").first.press("Enter")
    expect(page.locator("body.quarto-light")).to_be_attached()
    assert brightness(page.locator(kind).first) > 200


def test_after_back_with_a_reload_an_explorer_shows_what_its_controls_say(page, address):
    page.goto(address)
    menu, screen = page.locator(".textnb-controls select").first, page.locator(".textnb-screen")
    views = {menu.input_value(): screen.inner_text()}
    menu.select_option(index=1)
    views[menu.input_value()] = screen.inner_text()
    assert len(set(views.values())) == 2
    page.locator(".textnb-front a").first.click()
    page.wait_for_url(f"{address}/{LESSONS[0]}")
    page.go_back()  # Playwright's Chromium keeps no page alive, so this loads it again
    page.wait_for_timeout(300)  # a browser restores the controls after the load
    assert screen.inner_text() == views[menu.input_value()]


def test_a_click_on_a_small_head_chooses_it(page, address):
    page.goto(f"{address}/api/teaching/attention.html")
    explorer = page.locator(".textnb-explorer:has([data-control=head])").first
    before = explorer.locator(".matrix").inner_html()
    slider = explorer.locator("label", has_text="head")
    other = "1" if slider.locator("output").inner_text() == "2" else "2"
    explorer.locator(f"[data-option='{other}']").click()
    expect(slider.locator("output")).to_have_text(other)
    assert explorer.locator(".matrix").inner_html() != before


@pytest.mark.parametrize("path", lessons(), ids=lambda path: path.stem)
def test_a_lesson_offers_its_notebook_and_the_wheel(path):
    notebook, wheel = [SITE / link["href"] for link in parsed(page_of(path)).select("a[download]")]
    assert notebook.name == path.name
    assert json.loads(notebook.read_bytes()) == student_notebook(path)
    with zipfile.ZipFile(wheel) as files:
        assert any(name.endswith(f"/{path.name}") for name in files.namelist())


@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_opens_with_its_picture_and_boxes_its_questions(name):
    main = parsed(name).main
    assert main.select_one(".textnb-view img, h2").name == "img"
    opening = re.compile(r"(Claim|Exercise|Pencil)\b")
    for words in main.select("p > strong:first-child"):
        if kind := opening.match(words.text):
            assert words.find_parent(class_=f"textnb-box-{kind[1].lower()}"), words.text
    for verdict in main.select(".textnb-exercise"):
        assert verdict.find_parent(class_="textnb-box-exercise")
    assert main.select(".textnb-box h2, .textnb-box .textnb-box") == []
    assert "Imports" in [fold.text for fold in main.select("details.code-fold > summary")]


@pytest.mark.parametrize("name", COURSE)
def test_a_lesson_asks_for_nothing_that_a_page_cannot_do(name):
    main = parsed(name).main
    assert re.findall("Not attempted yet|still a bug|Run the cell|Put your code", main.text) == []
    prose = [part.text for part in main.select("p") if not part.find_parent(class_="textnb-box")]
    asks = re.compile(r"(?:^|[.?!] )((?:Type|Upload|Edit|Run|Rerun) [^.?!]*)")
    assert [ask for text in prose for ask in asks.findall(text) if "notebook" not in ask] == []


def test_the_front_page_shows_its_picture_and_its_explorer_in_one_screen(page, address):
    page.set_viewport_size(LAPTOP)
    page.goto(address)
    expect(page.locator(".textnb-front")).to_be_in_viewport(ratio=1)
    expect(page.locator(".textnb-explorer")).to_be_in_viewport(ratio=1)


def test_solutions_and_answers_are_folded_and_open_from_the_keyboard(page, address):
    page.goto(f"{address}/tasks.html")
    assert page.locator("main details[open]").count() == 0
    exercise = page.locator(".textnb-exercise").first
    expect(exercise.locator("pre")).to_be_hidden()
    exercise.get_by_text("Solution").press("Enter")
    assert "def " in exercise.locator("pre").inner_text()
    answer = page.locator("main details", has=page.get_by_text("Answer", exact=True)).first
    expect(answer.locator("p").first).to_be_hidden()
    answer.locator("summary").press("Enter")
    expect(answer.locator("p").first).to_be_visible()


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("perplexity", "language_models.html"),
        ("TextClassifier", "api/index.html#textclassifier"),
        ("read_texts", "api/index.html#read_texts"),
        ("beam search", "translation.html"),
        ("csv", "guide/own_data.html"),
        ("syllabus", "guide/teaching.html"),
    ],
)
def test_search_leads_to_the_right_page(page, address, query, name):
    page.goto(f"{address}/guide/install.html")
    page.locator("#quarto-search button").click()
    page.locator(".aa-Input").fill(query)
    results = page.locator(".search-result-link")
    expect(results.first).to_be_visible()
    results.first.click()
    path, _, anchor = name.partition("#")
    page.wait_for_url(lambda url: urlsplit(url).path == f"/{path}" and url.endswith(anchor))
    assert page.faults == []


def test_chromium_draws_a_fraction_as_a_fraction(page, address):
    page.goto(f"{address}/self_attention.html")
    parts = page.locator("math[display=block] mfrac").first.locator("> *")
    above, below = [part.bounding_box() for part in parts.all()]
    assert above["y"] + above["height"] <= below["y"]


def test_the_name_of_a_function_stands_apart_from_its_neighbours(page, address):
    gaps = """names => names.flatMap(name => {
        const [word, whole] = [name.previousElementSibling, name.parentElement];
        const box = element => element.getBoundingClientRect();
        const [before, after] = [whole.previousElementSibling, whole.nextElementSibling];
        return [
            before?.matches("mi, mn") && [before, word],
            after?.matches("mrow > :is(mi, mn, mtext)") && [word, after],
        ].filter(Boolean).map(([a, b]) => [a.textContent + b.textContent, box(b).x - box(a).right]);
    })"""
    found = []
    for name in ["language_models.html", "tokens.html", "transformers.html"]:
        page.goto(f"{address}/{name}")
        found += page.locator("mo").filter(has_text="\u2061").evaluate_all(gaps)
    assert found and [text for text, gap in found if gap < 1.5] == []


def test_no_space_follows_the_comma_in_a_large_number(page, address):
    page.goto(f"{address}/convnets.html")
    comma = page.locator("mn:text-is('20') + mo:text-is(',')").first
    first, rest = (
        comma.locator(f"xpath={side}-sibling::*[1]").bounding_box()
        for side in ("preceding", "following")
    )
    assert rest["x"] - first["x"] - first["width"] < 0.36 * first["width"]


@pytest.mark.parametrize("name", [*COURSE, *GUIDES])
def test_no_formula_is_left_as_tex(name):
    main = parsed(name).main
    assert main.select("span.math, merror") == []
    prose = [text for text in main.strings if text.parent.name in ("p", "li", "strong", "em")]
    assert [text for text in prose if re.search(r"\$\S|\\[a-z]{3}", text)] == []


def test_previous_and_next_go_through_the_lessons_in_order():
    def neighbour(name, side):
        link = parsed(name).select_one(f".nav-page-{side} a")
        return link and link["href"].removeprefix("./")

    assert [neighbour(name, "next") for name in COURSE] == [*COURSE[1:], None]
    assert [neighbour(name, "previous") for name in COURSE] == [None, *COURSE[:-1]]


def destination(name, url):
    """The file within the site to which a relative URL on the page `name` leads."""
    path = unquote(urlsplit(url).path)
    file = ((SITE / name).parent / path).resolve() if path else SITE / name
    return (file / "index.html" if file.is_dir() else file).relative_to(SITE).as_posix()


def test_every_page_stands_once_in_a_sidebar():
    listed = [
        destination(name, link["href"])
        for name in ["index.html", "guide/install.html", "api/index.html"]
        for link in parsed(name).select("#quarto-sidebar .sidebar-menu-container a[href]")
    ]
    assert sorted(listed) == sorted(ALL_PAGES)


@cache
def anchors(name):
    return {element["id"] for element in parsed(name).find_all(id=True)}


def test_no_page_has_a_dead_link_an_outside_resource_or_a_picture_without_alt_text():
    faults, tried = [], set()
    for name in ALL_PAGES:
        for element in parsed(name).find_all(["a", "img", "link", "script", "iframe"]):
            if element.name == "img" and not element.get("alt"):
                faults.append((name, "a picture has no alt text"))
            url = element.get("href") or element.get("src") or ""
            target = urlsplit(url)
            if target.netloc and element.name != "a":
                faults.append((name, url))
            # The pages of a folder share their sidebar's links.
            key = (name.rpartition("/")[0] if target.path else name, url)
            if target.netloc or target.scheme or key in tried:
                continue
            tried.add(key)
            file = destination(name, url)
            is_raw = file.endswith(".ipynb") and "download" not in element.attrs
            is_there = (SITE / file).exists() and not is_raw
            if not is_there or (target.fragment and unquote(target.fragment) not in anchors(file)):
                faults.append((name, url))
    assert not faults, "\n".join(map(": ".join, faults))
