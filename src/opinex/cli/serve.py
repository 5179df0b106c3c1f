import os
from typing import Annotated

from typer import Option

from opinex.cli import flags
from opinex.errors import OpinexError, needing
from opinex.extractor import Extractor
from opinex.runtime.workers import usable_cores

_KEY_VARIABLE = "OPINEX_API_KEY"


def serve(
    host: Annotated[str, Option(help="0.0.0.0 lets other machines in.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 picks a free one.")] = 8000,
    max_requests: Annotated[int, Option(min=1, max=1024, help="How many may run or wait; more get a 503.")] = 64,
    model: flags.Model = None,
    style: flags.Style = None,
    min_confidence: flags.MinConfidence = None,
    threads: flags.Threads = None,
) -> None:
    """Answer POST /v1/extract over HTTP. With OPINEX_API_KEY set, requests need that key."""
    key = os.environ.get(_KEY_VARIABLE)
    if key is not None and not (key.strip() and key.strip().isascii() and key.strip().isprintable()):
        raise OpinexError(f"{_KEY_VARIABLE} is empty or not plain ASCII. Set it to a key, or unset it to need none.")
    with needing("serve", "opinex serve"):
        from opinex.server.app import create_app
        from opinex.server.listening import listen

    extractor = Extractor(model, min_confidence=min_confidence, style=style)
    # The sentence splitter loads on first use, which should not fall to a request.
    extractor.extract("Ready.")
    listen(create_app(extractor, threads or usable_cores(), max_requests, key and key.strip()), host, port)
