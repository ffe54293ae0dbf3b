"""The decks in Chromium, from plain files and with no network. Run `make docs` first."""

import pytest

from tools.decks import FOLDER
from tools.notebooks import ROOT, lessons

# Shows each slide in turn, and lists those that do not fit, or show Markdown or TeX as typed.
WALK = """async () => {
    const faults = [];
    for (let number = 1; number < Reveal.getTotalSlides(); number++) {
        Reveal.slide(number);
        await new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)));
        const body = Reveal.getCurrentSlide().querySelector(".textnb-fit");
        const prose = [...body.querySelectorAll(":scope > p")].map(p => p.innerText).join(" ");
        if (body.matches(".textnb-overfull")) faults.push([number, "does not fit"]);
        if (/:::|\\$\\$|\\]\\{\\./.test(prose)) faults.push([number, prose]);
        if (!Reveal.getSlideNotes()?.trim()) faults.push([number, "has no notes"]);
    }
    return faults;
}"""


@pytest.fixture
def offline(browser):
    context = browser.new_context(viewport={"width": 1280, "height": 720}, offline=True)
    page = context.new_page()
    page.faults = []
    page.on("requestfailed", lambda request: page.faults.append(request.url))
    page.on("pageerror", lambda error: page.faults.append(str(error)))
    yield page
    context.close()


def open_deck(page, name):
    page.goto((ROOT / "_docs" / FOLDER / f"{name}.html").as_uri())
    page.wait_for_function("Reveal.isReady()")


@pytest.mark.parametrize("name", [path.stem for path in lessons()])
def test_every_slide_fits_at_a_legible_size_and_has_notes(offline, name):
    open_deck(offline, name)
    assert offline.evaluate(WALK) == []
    assert offline.faults == []


def test_an_explorer_answers_on_a_slide_and_then_the_keys_turn_the_slides_again(offline):
    open_deck(offline, "09_rnn")
    number = offline.evaluate("Reveal.getSlides().findIndex(s => s.matches('.explorer-slide'))")
    offline.evaluate(f"Reveal.slide({number})")
    screen = offline.locator(".present .textnb-screen")
    before = screen.inner_html()
    offline.locator(".present input[type=range]").click(position={"x": 2, "y": 5})
    assert screen.inner_html() != before
    offline.keyboard.press("ArrowRight")
    assert offline.evaluate("Reveal.getIndices().h") == number + 1


def test_the_speaker_sees_the_notes_in_a_window_of_their_own(offline):
    open_deck(offline, "09_rnn")
    offline.keyboard.press("ArrowRight")
    with offline.expect_popup() as opened:
        offline.keyboard.press("s")
    opened.value.locator(".speaker-controls-notes", has_text="The ConvNet").wait_for()
