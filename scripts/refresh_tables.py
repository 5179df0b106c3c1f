"""Rewrites the research pages' result tables from the records in benchmarks/runs/.

    python scripts/refresh_tables.py [DATA]

A table stands below a comment that holds its command. DATA is the folder of the public sets, which the case study
reads. Read the changes afterwards, since the sentences round a table may no longer be true.
"""

import io
import re
import sys
from contextlib import redirect_stdout
from pathlib import Path

from opinex.cli import app

ROOT = Path(__file__).resolve().parent.parent
RUNS = ROOT / "benchmarks/runs"
TABLE = re.compile(r"<!-- opinex (reproduce .*? --show) -->\n((?:\|.*\n)*)")


def refreshed(text: str, data: Path) -> str:
    def printed(found: re.Match[str]) -> str:
        with redirect_stdout(io.StringIO()) as output:
            app([*found[1].split(), "--data", str(data), "--runs", str(RUNS)], standalone_mode=False)
        return f"<!-- opinex {found[1]} -->\n" + "".join(re.findall(r"^\|.*\n", output.getvalue(), re.M))

    return TABLE.sub(printed, text)


if __name__ == "__main__":
    folder = Path(sys.argv[1]).resolve() if sys.argv[1:] else ROOT / "data"
    for page in sorted((ROOT / "docs/research").glob("*.md")):
        page.write_text(refreshed(page.read_text(encoding="utf-8"), folder), encoding="utf-8")
