"""Sixteen clients on loopback against `opinex serve`, one sentence a request. Run it on idle cores, on Linux."""

import asyncio
import json
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import quantiles
from typing import Any

import typer
from processes import OPINEX, compile_package, run, text_file
from recording import Record, RecordOption, Round, print_summary, summary
from sentences import CountOption, DataOption, benchmark_sentences

CLIENTS = 16
ROUNDS = 3
Case = tuple[bytes, list[dict[str, Any]]]
"""A request, and the results that the command gave for its text."""


def case_of(record: dict[str, Any]) -> Case:
    body = json.dumps({"texts": [record["text"]]}).encode()
    request = b"POST /v1/extract HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body)
    return request, [{key: value for key, value in record.items() if key not in ("row", "fields")}]


async def client(port: int, cases: Iterator[Case]) -> list[tuple[float, bool]]:
    """Seconds and rightness of each answer. Bare sockets, since the clients share the server's cores."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    answers = []
    for request, expected in cases:
        start = time.perf_counter()
        writer.write(request)
        head = await reader.readuntil(b"\r\n\r\n")
        body = await reader.readexactly(int(re.findall(rb"(?i)content-length: (\d+)", head)[0]))
        answers.append((time.perf_counter() - start, json.loads(body).get("results") == expected))
    writer.close()
    return answers


async def load(port: int, cases: Iterator[Case]) -> list[tuple[float, bool]]:
    return [each for own in await asyncio.gather(*(client(port, cases) for _ in range(CLIENTS))) for each in own]


def megabytes(process: int) -> float:
    return int(re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{process}/status").read_text())[0]) / 1024


def one_round(file: Path, port: int, server: int) -> Round:
    """The command reads the file, and then the server gets each of its sentences once."""
    command = run("extract", file)
    cases = [case_of(json.loads(line)) for line in command.lines]
    start = time.perf_counter()
    answers = asyncio.run(load(port, iter(cases)))
    seconds = time.perf_counter() - start
    percentiles = quantiles((1000 * waited for waited, _ in answers), n=100, method="inclusive")
    return {
        "command": {"rate": round(len(cases) / command.seconds, 2)},
        "server": {
            "rate": round(len(answers) / seconds, 2),
            "requests": len(cases),
            "wrong": len(cases) - sum(right for _, right in answers),
            "p50_ms": round(percentiles[49]),
            "p99_ms": round(percentiles[98]),
            "megabytes": round(megabytes(server)),
        },
    }


def main(data: DataOption = Path("data"), count: CountOption = None, record_file: RecordOption = None) -> None:
    """Each round has other sentences, since the server answers a repeated one from memory."""
    sentences = benchmark_sentences(data, count)
    record, rounds = Record(record_file, clients=CLIENTS), []
    compile_package()
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen([*OPINEX, "serve", "--port", "0"], stderr=subprocess.PIPE, text=True) as server,
    ):
        try:
            port, file = int(server.stderr.readline().rpartition(":")[2]), Path(folder, "sentences.txt")
            # In English alone, since the server would keep the multilingual model in memory.
            one_round(text_file(file, ["The waiter was rude.", "Great sound."]), port, server.pid)
            for number in range(ROUNDS):
                rounds.append(one_round(text_file(file, sentences[number::ROUNDS]), port, server.pid))
                print(f"round {number + 1}: {rounds[-1]}", flush=True)
                record.update(summary=summary(rounds, ["command"]), rounds=rounds)
        finally:
            server.terminate()
    print_summary(summary(rounds, ["command"]), "command")


if __name__ == "__main__":
    typer.run(main)
