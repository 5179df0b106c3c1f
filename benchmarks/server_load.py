"""Sixteen clients on loopback against `opinex serve`, one sentence a request. Run it on idle cores, on Linux."""

import asyncio
import json
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from statistics import quantiles
from typing import Annotated, Any

import typer
from speed import EXTRACT, benchmark_sentences

CLIENTS = 16
ROUNDS = 4
Case = tuple[bytes, list[dict[str, Any]]]
"""A request, and the results that the command gave for its text."""


def case_of(record: dict[str, Any]) -> Case:
    body = json.dumps({"texts": [record["text"]]}).encode()
    request = b"POST /v1/extract HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body)
    return request, [{"text": record["text"], "triplets": record["triplets"]}]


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


def main(
    data: Annotated[Path, typer.Option(help="Where `opinex data download aste-v2` put the sets.")] = Path("data"),
    requests: Annotated[int, typer.Option(min=100)] = 20_000,
) -> None:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "sentences.txt")
        file.write_text("\n".join(benchmark_sentences(data)), encoding="utf-8")
        start = time.perf_counter()
        lines = subprocess.check_output([*EXTRACT, file], stderr=subprocess.DEVNULL).splitlines()
        command_rate = len(lines) / (time.perf_counter() - start)
    cases = cycle([case_of(json.loads(line)) for line in lines])
    answers, memory = [], []
    serve = [sys.executable, "-m", "opinex", "serve", "--port", "0"]
    with subprocess.Popen(serve, stderr=subprocess.PIPE, text=True) as server:
        try:
            port = int(server.stderr.readline().rpartition(":")[2])
            start = time.perf_counter()
            for _ in range(ROUNDS):
                answers += asyncio.run(load(port, islice(cases, requests // ROUNDS)))
                memory.append(f"{megabytes(server.pid):.0f} MB after {len(answers):,}")
            rate = len(answers) / (time.perf_counter() - start)
        finally:
            server.terminate()
    percentiles = quantiles((1000 * seconds for seconds, _ in answers), n=100)
    print(f"{rate:.0f} requests a second, {rate / command_rate:.0%} of the command's {command_rate:.0f}")
    print(f"p50 {percentiles[49]:.0f} ms, p99 {percentiles[98]:.0f} ms")
    print(f"{sum(right for _, right in answers):,} right answers to {requests:,} requests")
    print(", ".join(memory))


if __name__ == "__main__":
    typer.run(main)
