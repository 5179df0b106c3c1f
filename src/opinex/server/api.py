"""The job that answers requests until it is stopped."""

from pathlib import Path

from opinex.errors import OpinexError, requires_extra
from opinex.extractor import Model, engine_of
from opinex.text.language import identifier
from opinex.types import Example, File


def serve(
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    max_requests: int = 64,
    api_key: str | None = None,
    model: Model = None,
    fast: bool = False,
    style: str | None = None,
    language: str | None = None,
    topics: File | None = None,
    min_confidence: float | None = None,
    threads: int | None = None,
) -> None:
    """Answers POST /v1/extract until SIGTERM or Ctrl-C, as `opinex serve` does. Call it from the main thread.

    Args:
        host: The address to listen on. "0.0.0.0" lets other machines in.
        port: The port. With 0, a free one is picked.
        max_requests: How many requests may run or wait. Any more get the status 503.
        api_key: A key that every request must send. The command takes it from OPINEX_API_KEY.
        model: A model folder or a loaded `Extractor`.
        fast: Whether to read English with the fast model, as for `load`.
        style: The labelling style.
        language: The language of every text. By default each text's language is identified.
        topics: A topic file, as for `extract_file`. Each triplet then gets its `topic`. It is read once, at the start.
        min_confidence: The lowest confidence that is kept.
        threads: How many cores to use.
    """
    key = api_key and api_key.strip()
    if key is not None and not (key and key.isascii() and key.isprintable()):
        raise OpinexError("`api_key=` is empty or not plain ASCII. Set it to a key, or unset it to need none.")
    with requires_extra("serve", "opinex serve"):
        from opinex.server.app import create_app
        from opinex.server.listening import listen
        from opinex.server.topic_pool import TopicPool

    engine = engine_of(model, threads, min_confidence, style, language=language, fast=fast)
    topic_pool = TopicPool(Path(topics), engine.threads) if topics else None
    # These load on first use, which should not fall to a request. The multilingual model waits until it is needed.
    if not engine.routing.language:
        identifier()
    list(engine.results([Example("Ready.")]))
    listen(create_app(engine, max_requests, key, topic_pool), host, port)
