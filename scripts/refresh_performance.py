"""Rewrites the figures of docs/performance.md, and the README's line on speed, from the records in benchmarks/models/.

    python scripts/refresh_performance.py

Each part of the page that stands between <!-- figures: NAME --> and <!-- end --> is made by one function here.
"""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
RECORDS = ROOT / "benchmarks/models"
PAGE, README = ROOT / "docs/performance.md", ROOT / "README.md"
FIGURES = re.compile(r"(<!-- figures: (\w+) -->\n).*?(<!-- end -->)", re.S)
HEADLINE = re.compile(r"^- \*\*It reads about .*(?:\n  .*)*", re.M)
NOT_MEASURED = "This has not been measured yet."

Figures = dict[str, Any]
Reader = Callable[[str], Figures]
"""Gives the record of that name."""

MODELS = {"default": "Default", "fast": "`--fast`", "multilingual": "`--model multilingual`", "release 1": "Release 1"}
WAYS = {
    "list": "`extract_many` on a list",
    "generator expression": "`stream` on a generator expression over a list",
    "read ahead": "`stream` on a generator function, with `read_ahead=True`",
    "generator function": "`stream` on a generator function",
    "spaCy": "spaCy's `nlp.pipe`, with its tokenizer",
}
SCORES = {
    "Complaints heard": ("tweets", "complaints that give a complaint", "percent"),
    "False alarms": ("tweets", "others that give a complaint", "percent"),
    "F1, complaints": ("hotels", "complaints", "f1"),
    "F1, praise": ("hotels", "praise", "f1"),
}
COMMANDS = {
    "speed": "speed.py",
    "report-speed": "report_speed.py EXPORT",
    "memory": "memory.py",
    "streaming-speed": "streaming.py",
    "server-speed": "server_load.py",
    "topics-speed": "topics.py EXPORT",
    "ray-overhead": "ray_overhead.py EXPORT",
    "ray-driver": "ray_driver.py EXPORT...",
}
MANY_REVIEWS, MACHINE_CORES, MACHINES = 100_000_000, 32, (1, 4, 16)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in [header, ["---"] * len(header), *rows])


def ratio(figures: Figures, base: str) -> str:
    over = figures["over"][base]
    spread = f" ({over['lowest']:.2f} to {over['highest']:.2f})" if over["lowest"] != over["highest"] else ""
    return f"{over['median']:.2f}{spread}"


def hardware(record: Figures) -> str:
    machine = record["machine"]
    return f"{machine['cores']} cores of {re.sub(r'[(](R|TM)[)]', '', machine['processor'])}"


def models(read: Reader) -> str:
    speed = read("speed")
    summary, first = speed["summary"], speed["rounds"][0]

    def row(label: str, name: str, model: str, scores: Iterable[str]) -> list[str]:
        own = summary[name]
        over = "" if name == "default" else ratio(own, "default")
        timings = [f"{own['rate']:.0f}", over, f"{own['first_result']:.1f} s", f"{own['megabytes']:.0f} MB"]
        return [label, model, *timings, *scores]

    rows = []
    for name, label in MODELS.items():
        model = next(iter(first[name]["read_by"]))
        scored = read(f"{model}-english" if name == "multilingual" else model)
        rows.append(row(label, name, model, (f"{scored[a][b][c]:.1f}" for a, b, c in SCORES.values())))
    meaning = read("meaning-1")["test"]["codebook"]
    rows.append(row("`--fast --topics`", "fast with topics", "the fast one, then meaning-1", [""] * len(SCORES)))
    header = ["Choice", "Model", "Sentences a second", "Times the default's", "First result", "Memory", *SCORES]
    slowed = summary["fast with topics"]["over"]["fast"]["median"]
    default, fast, one_thread = summary["default"], summary["fast"], summary["one thread"]
    return (
        f"{table(header, rows)}\n\n"
        f"- These are the medians of {default['rounds']} rounds over {speed['sentences']:,} sentences, on "
        f"{hardware(speed)}.\n"
        f"- The default model is {ratio(default, 'release 1')} times as fast as release 1.\n"
        f"- With `--threads 1` it has {ratio(one_thread, 'default')} of its rate. That was timed once.\n"
        f"- The meaning model adds {100 / slowed - 100:.0f} % to the fast model's time. With a codebook, it puts "
        f"{meaning['hotel']:.1f} % of the findings on hotels\n  into the right category, and {meaning['laptop']:.1f} % "
        "of those on laptops.\n"
        f"- The ceiling of an fp32 BERT-base is {summary['ceiling']['rate']:.0f} sentences a second. The default model "
        f"reaches {ratio(default, 'ceiling')} times that,\n  and the fast one {ratio(fast, 'ceiling')}."
    )


def report(read: Reader) -> str:
    record = read("report-speed")
    rows = [
        [f"{run['reviews']:,}", MODELS[run["model"]], f"{run['seconds']:.0f} s", f"{run['megabytes']} MB"]
        for run in record["runs"]
    ]
    return (
        f"{table(['Reviews', 'Model', 'Time to the page', 'Memory'], rows)}\n\n"
        f"The export is `{record['export']}`, whose reviews have {record['characters_a_review']} characters on average."
    )


def large_report(read: Reader) -> str:
    return f"A report on 100,000 reviews took {read('topics-speed')['megabytes_for_100000']} MB."


def memory(read: Reader) -> str:
    record, names = read("memory"), {"csv": "CSV", "jsonl": "JSON Lines", "xlsx": "XLSX", "parquet": "Parquet"}
    peaks: dict[str, list[str]] = {}
    for run in record["runs"]:
        peaks.setdefault(f"{names[run['in']]} to {names[run['out']]}", []).append(f"{run['megabytes']} MB")
    sizes = dict.fromkeys(f"{run['rows']:,} rows" for run in record["runs"])
    rows = [[name, *own] for name, own in peaks.items()]
    return f"{table(['In and out', *sizes], rows)}\n\nOne row in {record['text_every']} has a text."


def long_texts(read: Reader) -> str:
    runs = read("speed")["long_texts"]
    rows = [[f"{run['characters']:,}", f"{run['seconds']:.1f} s", f"{run['megabytes']} MB"] for run in runs]
    return table(["Characters in the text", "Time", "Memory"], rows)


def streams(read: Reader) -> str:
    record = read("streaming-speed")
    summary = record["ways"]["summary"]
    rows = [
        [label, f"{summary[name]['rate']:.0f}", "" if name == "list" else ratio(summary[name], "list")]
        for name, label in WAYS.items()
    ]
    header = ["Call", "Sentences a second", "Times the list's"]
    return f"{table(header, rows)}\n\nEach read {record['sentences']} sentences in {summary['list']['rounds']} rounds."


def survey(read: Reader) -> str:
    record = read("streaming-speed")["survey"]
    return (
        f"A file of short sentences, in which every other row is one of {record['stock_answers']} stock answers, is "
        f"read\n{ratio(record['summary']['repeated'], 'distinct')} times as fast as one whose rows all differ."
    )


def server(read: Reader) -> str:
    record = read("server-speed")
    own, rounds = record["summary"]["server"], [each["server"] for each in record["rounds"]]
    cells = {
        "Clients": record["clients"],
        "Requests": f"{sum(each['requests'] for each in rounds):,}",
        "Wrong or lost": sum(each["wrong"] for each in rounds),
        "A second": f"{own['rate']:.0f}",
        "Times the command's": ratio(own, "command"),
        "p50": f"{own['p50_ms']:.0f} ms",
        "p99": f"{own['p99_ms']:.0f} ms",
        "Memory after each round": ", ".join(str(each["megabytes"]) for each in rounds) + " MB",
    }
    return table(list(cells), [list(cells.values())])


def ray_overhead(read: Reader) -> str:
    record = read("ray-overhead")
    seconds = [f"{record[f'seconds_{key}']:.1f} s" for key in ("alone", "on_ray", "to_start_and_stop")]
    header = ["Reviews", "One process", "A local Ray", "Of that, starting and stopping Ray"]
    return table(header, [[f"{record['reviews']:,}", *seconds]])


def ray_estimate(read: Reader) -> str:
    record = read("ray-overhead")
    working = record["seconds_on_ray"] - record["seconds_to_start_and_stop"]
    a_core = record["reviews"] / working / record["machine"]["cores"]
    slowest = min(rate for each in read("ray-driver")["exports"] for rate in _driver_rates(each))
    rows = []
    for machines in MACHINES:
        rate = a_core * MACHINE_CORES * machines
        hours = MANY_REVIEWS / min(rate, slowest) / 3600
        rows.append([machines, f"{round(rate, -1):,.0f}", f"{hours:.1f}", "driver" if slowest < rate else "workers"])
    header = [f"Machines of {MACHINE_CORES} cores", "Reviews a second that they could read"]
    return table([*header, f"Estimated hours for {MANY_REVIEWS // 10**6} million", "Limited by the"], rows)


def _driver_rates(export: Figures) -> list[int]:
    return [export[f"{suffix}_rows_a_second"] for suffix in ("csv", "jsonl", "parquet")]


def ray_driver(read: Reader) -> str:
    rows = [
        [f"`{each['export']}`", each["characters_a_review"], *(f"{rate:,}" for rate in _driver_rates(each))]
        for each in read("ray-driver")["exports"]
    ]
    return table(["Export", "Characters a review", "Rows a second, from CSV", "From JSON Lines", "From Parquet"], rows)


def method(read: Reader) -> str:
    rows = []
    for name, command in COMMANDS.items():
        try:
            record = read(name)
        except FileNotFoundError:
            rows.append([f"`{command}`", f"`{name}.json`", "not measured yet"])
        else:
            link = f"[`{name}.json`](../benchmarks/models/{name}.json)"
            rows.append([f"`{command}`", link, hardware(record) if "machine" in record else "not recorded"])
    return table(["Script", "Record", "Machine"], rows)


PART_NAMED = {
    part.__name__: part
    for part in (
        *(report, large_report, models, survey, memory, long_texts, streams, server),
        *(ray_overhead, ray_driver, ray_estimate, method),
    )
}


def reader_of(folder: Path) -> Reader:
    return lambda name: json.loads((folder / f"{name}.json").read_bytes())


def filled_page(text: str, read: Reader) -> tuple[str, list[str]]:
    """Also names the records that are missing, whose parts then say so."""
    missing = []

    def filled(found: re.Match[str]) -> str:
        try:
            figures = PART_NAMED[found[2]](read)
        except FileNotFoundError as error:
            missing.append(Path(error.filename).name)
            figures = NOT_MEASURED
        return f"{found[1]}\n{figures}\n\n{found[3]}"

    return FIGURES.sub(filled, text), sorted(set(missing))


def headline(read: Reader) -> str:
    speed = read("speed")
    default, fast = speed["summary"]["default"], speed["summary"]["fast"]
    return (
        f"- **It reads about {default['rate']:.0f} English sentences a second** on {speed['machine']['cores']} cores, "
        f"in {default['megabytes']:.0f} MB, or {fast['rate']:.0f} with `--fast`, which is less\n"
        "  accurate; see [performance](docs/performance.md)."
    )


def filled_readme(text: str, read: Reader) -> str:
    filled, count = HEADLINE.subn(lambda _: headline(read), text)
    if count != 1:
        raise ValueError('The README needs one line that begins with "- **It reads about".')
    return filled


if __name__ == "__main__":
    page, missing = filled_page(PAGE.read_text(encoding="utf-8"), reader_of(RECORDS))
    PAGE.write_text(page, encoding="utf-8")
    if "speed.json" not in missing:
        README.write_text(filled_readme(README.read_text(encoding="utf-8"), reader_of(RECORDS)), encoding="utf-8")
    if missing:
        raise SystemExit(f"These records are missing from benchmarks/models/: {', '.join(missing)}")
