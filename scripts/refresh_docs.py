"""Runs the docs' examples, and rewrites in place the outputs that have changed.

    python scripts/refresh_docs.py [PAGE...]

Read the changes afterwards, since the sentences round an output may no longer be true.
"""

import sys
import tempfile
from pathlib import Path

from doc_examples import USER_PAGES, run_page


def refresh(page: Path) -> int:
    """Returns how many outputs were rewritten."""
    text = page.read_text(encoding="utf-8")
    with tempfile.TemporaryDirectory() as folder:
        stale = [output for output in run_page(page, Path(folder)) if output.shown != output.printed]
    if page.read_text(encoding="utf-8") != text:
        raise RuntimeError(f"{page} was edited while its examples ran. Run this again.")
    for output in reversed(stale):
        text = text[: output.start] + output.printed + text[output.end :]
    if stale:
        page.write_text(text, encoding="utf-8")
    return len(stale)


if __name__ == "__main__":
    for page in list(map(Path, sys.argv[1:])) or USER_PAGES:
        print(f"{page.name}: {refresh(page)} rewritten", flush=True)
