"""Remake the README's picture from the rendered front page: make docs; python -m tools.picture"""

import shutil

from playwright.sync_api import sync_playwright

from tools.notebooks import NBS, ROOT

PICTURE = NBS / "site" / "front_page.png"

if __name__ == "__main__":
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 800}, device_scale_factor=1.5)
        page.goto((ROOT / "_docs" / "index.html").as_uri())
        top = page.locator(".textnb-front").bounding_box()
        bottom = page.locator(".cell:has(.textnb-explorer) pre").bounding_box()
        assert top and bottom
        clip = {
            "x": top["x"] - 12,
            "y": top["y"] - 4,
            "width": top["width"] + 24,
            "height": bottom["y"] + bottom["height"] - top["y"] + 16,
        }
        page.screenshot(path=PICTURE, clip=clip, full_page=True)
