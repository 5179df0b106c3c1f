"""The docs say what the code does: their examples run, and their outputs, reference and links are current."""

import doctest
import inspect
import json
import re
import shlex
from urllib.parse import unquote

import pytest
from doc_examples import USER_PAGES, run_page
from python_reference import PAGE, entries_of, members_of, public_objects, reference, sections_of
from refresh_docs import refresh
from support import ROOT, written
from support import opinex as command

import opinex
from opinex.model_folders import FAST, MEANING, MULTILINGUAL

PUBLIC = {name: thing for names in public_objects().values() for name, thing in names.items()}
PUBLIC |= {
    f"{name}.{own}": member
    for name, thing in PUBLIC.items()
    if inspect.isclass(thing)
    for own, member in members_of(thing).items()
}
ALL_PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def page_name(page):
    return str(page.relative_to(ROOT))


def test_the_reference_is_up_to_date():
    assert PAGE.read_text(encoding="utf-8") == reference(), "Run scripts/python_reference.py."


def test_the_reference_marks_keyword_only_arguments():
    assert "opinex.load(\n    model: str | Path | None = None,\n    *,\n    threads:" in reference()


@pytest.mark.parametrize("name", [name for name, thing in PUBLIC.items() if inspect.isroutine(thing)])
def test_a_public_function_documents_each_argument(name):
    sections = sections_of(PUBLIC[name])
    arguments = [each for each in inspect.signature(PUBLIC[name]).parameters if each != "self"]
    assert sections[""]
    assert list(entries_of(sections.get("Args", ""))) == arguments


@pytest.mark.parametrize("name", [name for name, thing in PUBLIC.items() if "Example" in sections_of(thing)])
def test_a_docstring_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example = doctest.DocTestParser().get_doctest(inspect.getdoc(PUBLIC[name]), {"opinex": opinex}, name, None, 0)
    outcome = doctest.DocTestRunner(verbose=False).run(example)
    assert outcome.attempted
    assert not outcome.failed


@pytest.mark.parametrize("page", USER_PAGES, ids=page_name)
def test_a_pages_examples_run_and_print_what_it_shows(page, tmp_path):
    stale = [output for output in run_page(page, tmp_path) if not output.agrees]
    assert [each.shown for each in stale] == [each.printed for each in stale], "Run scripts/refresh_docs.py."


def test_every_command_shown_has_only_flags_that_exist():
    """This reaches the commands that cannot run here, since they need a network, a GPU or hours."""
    text = "".join(page.read_text(encoding="utf-8") for page in ALL_PAGES).replace("\\\n", "")
    blocks = "".join(re.findall(r"^```(?:sh|console)\n(.*?)^```", text, re.M | re.S))
    lines = re.findall(r"^(?:\$ )?opinex (.*?)(?: [|>].*)?$", blocks, re.M)
    assert lines
    assert [line for line in lines if command(*shlex.split(line, comments=True), "--help").code] == []
    assert command("train", "--no-such-flag", "--help").code


def test_refreshing_rewrites_only_the_outputs(tmp_path):
    page = (
        '```csv title="a.csv"\nnew\n```\n\n```console\n$ cat a.csv\n{}\n\n$ echo not shown\n```\n\n'
        "```python\nimport math\nprint(1)\n```\n\n```python\nprint(math.floor(2.5))\n```\n\n```text\n{}\n```\n"
    )
    path = written(tmp_path / "page.md", page.format("old\n\nlines", "3"))
    assert [output.agrees for output in run_page(path, tmp_path / "work")] == [False, False]
    assert refresh(path) == 2
    assert path.read_text() == page.format("new", "2")


def test_an_example_that_fails_is_noticed(tmp_path):
    with pytest.raises(RuntimeError, match="status 1"):
        run_page(written(tmp_path / "page.md", "```sh\nfalse\ntrue\n```\n"), tmp_path / "work")


def prose_of(page):
    return re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.M | re.S)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", ALL_PAGES, ids=page_name)
def test_relative_links_resolve(page):
    def resolves(link):
        name, _, anchor = unquote(link).partition("#")
        target = page.parent / name if name else page
        return target.exists() and (not anchor or target.suffix != ".md" or anchor in anchors_of(target))

    links = re.findall(r"\]\((?!\w+:)([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose_of(page)))
    assert [link for link in links if not resolves(link)] == []


def test_the_model_cards_scores_are_those_of_the_records():
    def numbers(value):
        return [each for inner in value.values() for each in numbers(inner)] if isinstance(value, dict) else [value]

    records = [json.loads((ROOT / f"benchmarks/models/en-reviews-{number}.json").read_bytes()) for number in (2, 3)]
    assert records[1]["model"] == opinex.load().name
    for model in (FAST, MULTILINGUAL, MEANING):
        records.append(json.loads((ROOT / f"benchmarks/models/{model.name}.json").read_bytes()))
    recorded = {f"{each:.1f}" for record in records for each in numbers(record) if isinstance(each, float)}
    card = (ROOT / "docs/model-card.md").read_text(encoding="utf-8")
    tables = "".join(re.findall(r"^\|.*", re.sub(r"(?s)\n### Confidence.*?\n## ", "", card), re.M))
    shown = re.findall(r"\d+\.\d+", tables.replace("CC BY 4.0", ""))
    assert len(shown) > 50
    assert set(shown) <= recorded
