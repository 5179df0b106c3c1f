import os
from typing import Annotated

from typer import Option

from opinex import server
from opinex.cli import flags


def serve(
    host: Annotated[str, Option(help="0.0.0.0 lets other machines in.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 picks a free one.")] = 8000,
    max_requests: Annotated[int, Option(min=1, max=1024, help="How many may run or wait; more get a 503.")] = 64,
    model: flags.Model = None,
    fast: flags.Fast = False,
    style: flags.Style = None,
    language: flags.Language = None,
    topics: flags.Topics = None,
    min_confidence: flags.MinConfidence = None,
    threads: flags.Threads = None,
) -> None:
    """Answer POST /v1/extract over HTTP. With OPINEX_API_KEY set, requests need that key."""
    server.serve(
        host=host,
        port=port,
        max_requests=max_requests,
        api_key=os.environ.get("OPINEX_API_KEY"),
        model=model,
        fast=fast,
        style=style,
        language=language,
        topics=topics,
        min_confidence=min_confidence,
        threads=threads,
    )
