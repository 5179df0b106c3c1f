"""Runs the tutorial, and remakes its pictures from the report that it writes: python scripts/screenshots.py"""

import os
import shutil
import tempfile
from pathlib import Path

from doc_examples import ROOT, run_page
from playwright.sync_api import Page, sync_playwright

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium")
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
WIDTH, MARGIN = 1100, 12


def photograph(page: Page, name: str, first: str, last: str) -> None:
    """Takes the page from the top of one element to the bottom of another."""
    top = page.locator(first).first.evaluate("each => each.getBoundingClientRect().top + scrollY")
    bottom = page.locator(last).first.evaluate("each => each.getBoundingClientRect().bottom + scrollY")
    page.screenshot(
        path=ROOT / "docs" / "images" / f"tutorial-{name}.png",
        full_page=True,
        clip={"x": 0, "y": max(top - MARGIN, 0), "width": WIDTH, "height": bottom - top + MARGIN + 2},
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        run_page(ROOT / "docs" / "tutorial.md", Path(folder))
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        page = browser.new_page(viewport={"width": WIDTH, "height": 800})
        page.goto((Path(folder) / "shop.html").as_uri())
        photograph(page, "topics", "h1", "#misses")
        photograph(page, "trends", "#trends", "#trends figure")
        photograph(page, "ratings", "#ratings", "#groups")
        page.locator("#fix-first a.link", has_text="Delivery").click()
        photograph(page, "reviews", "#reviews", "#review-list > li:nth-child(4)")


if __name__ == "__main__":
    main()
