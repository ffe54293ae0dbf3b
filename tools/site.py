"""The nbdev hook that turns a notebook's stored outputs into parts of a page with no kernel."""

import json
from html import escape
from typing import Any

from textnb.teaching.explorer import FRAMES_MIME, unpack
from textnb.teaching.verdicts import NOT_ATTEMPTED

# A stored verdict speaks to a reader who can change the code, which on a page nobody can.
_ON_A_PAGE = {
    NOT_ATTEMPTED: '<span class="textnb-in-notebook">The notebook checks your answer.</span>',
    "There is still a bug.": "The check finds a bug.",
}


def _control(control: dict[str, Any]) -> str:
    options, start = control["options"], control["start"]
    # After Back, a browser would restore the controls and tell no script, unless told not to.
    if len(options) == 1:
        field = f'<input type="hidden" value="0"><output>{escape(options[0])}</output>'
    elif control["kind"] == "slider":
        limits = f'max="{len(options) - 1}" value="{start}"'
        field = f'<input type="range" autocomplete="off" {limits}><output></output>'
    else:
        items = [
            f'<option value="{number}"{" selected" * (number == start)}>{escape(option)}</option>'
            for number, option in enumerate(options)
        ]
        field = f'<select autocomplete="off">{"".join(items)}</select>'
    return f"<label><span>{escape(control['label'])}</span>{field}</label>"


def explorer_html(stored: dict[str, Any]) -> str:
    """An explorer's controls and frames, for the script in nbs/site/explorers.js."""
    controls = "".join(map(_control, stored["controls"]))
    if any(control["kind"] == "text" for control in stored["controls"]):
        controls += "<p>In the notebook you can type a text of your own.</p>"
    data = json.dumps(stored | {"frames": unpack(stored["frames"])})
    data = data.replace("<", "\\u003c")  # or a frame could close the script element
    return (
        f'<div class="textnb-explorer"><div class="textnb-controls">{controls}</div>'
        f'<div class="textnb-screen"></div><script type="application/json">{data}</script></div>'
    )


def raw_html(html: str) -> str:
    """Markdown that Quarto passes through."""
    # On one line, no text inside can close the block.
    one_line = html.replace("\n", "&#10;") if "textnb-" in html else html
    return f"```{{=html}}\n{one_line}\n```\n"


def static_outputs(cell: Any) -> None:
    """Hand HTML to Quarto as raw Markdown: for an HTML output it would load scripts from a CDN."""
    for output in cell.get("outputs", []):
        data = output.get("data", {})
        if "text/html" in data:
            stored = data.get(FRAMES_MIME)
            html = explorer_html(stored) if stored else "".join(data["text/html"])
            if "textnb-exercise" in html:
                for asked, told in _ON_A_PAGE.items():
                    html = html.replace(asked, told)
            output["data"] = {"text/markdown": raw_html(html)}
