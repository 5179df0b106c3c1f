"""The bodies of requests and answers. A refusal names the field, and never repeats what was in it."""

import asyncio
import json
import re
from collections.abc import Container, Sequence
from typing import Any

import msgspec
from fastapi import HTTPException, Request
from pydantic import BaseModel, Field

from opinex.result import Result
from opinex.results.records import Record, marked_if_unsuited
from opinex.types import MAX_TEXT_CHARACTERS, Triplet

MAX_BODY_BYTES = 16_000_000
MAX_TEXTS = 1000
BODY_SECONDS = 60
_FIX = 'Send JSON like {"texts": ["Great sound."]}.'
REQUEST_SCHEMA = {
    "type": "object",
    "required": ["texts"],
    "additionalProperties": False,
    "properties": {
        "texts": {"type": "array", "maxItems": MAX_TEXTS, "items": {"type": "string", "maxLength": MAX_TEXT_CHARACTERS}}
    },
    "examples": [{"texts": ["The battery dies fast."]}],
}
_SURROGATE = re.compile("[\ud800-\udfff]")


class _Request(msgspec.Struct, forbid_unknown_fields=True):
    """Decoded by type, so that a large body of the wrong shape is refused at its first fault."""

    texts: list[str]


class TextResult(BaseModel):
    text: str
    model: str = Field(description='The model that read the text, or "none".')
    triplets: list[Triplet]
    language: str | None = Field(description="An ISO 639 code, or null where the text is too short to tell.")
    unread: bool = Field(False, description="No model is made for the language, so the text was not read.")
    unsuited: bool = Field(False, description="The server's model read the text, but is not made for its language.")


class ExtractAnswer(BaseModel):
    model: str
    results: list[TextResult]


class Refusal(BaseModel):
    detail: str


async def read_body(request: Request) -> bytearray:
    """Stops at the limit, whether or not the client has declared a length."""
    too_large = HTTPException(413, f"The body is over {MAX_BODY_BYTES:,} bytes. Send the texts in several requests.")
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise too_large
    body = bytearray()
    try:
        # A client that stalls would otherwise keep its place in the queue for ever.
        async with asyncio.timeout(BODY_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if len(body) > MAX_BODY_BYTES:
                    raise too_large
    except TimeoutError:
        raise HTTPException(408, f"The body did not arrive within {BODY_SECONDS} seconds. Send it again.") from None
    return body


def texts_of(body: bytearray) -> list[str]:
    try:
        content = body.decode("utf-8-sig")
        texts = msgspec.json.decode(content, type=_Request).texts
    except UnicodeDecodeError as error:
        raise HTTPException(400, f"The body is not UTF-8 at byte {error.start}. {_FIX}") from None
    except msgspec.ValidationError as error:
        raise HTTPException(422, f"{str(error)[:200]}. {_FIX}") from None
    except msgspec.DecodeError as error:
        raise _lone_surrogate(content) or HTTPException(400, f"The body is not valid JSON ({error}). {_FIX}") from None
    if len(texts) > MAX_TEXTS:
        raise HTTPException(413, f"`$.texts` has over {MAX_TEXTS:,} texts. Send them in several requests.")
    for index, text in enumerate(texts):
        if len(text) > MAX_TEXT_CHARACTERS:
            raise HTTPException(413, f"`$.texts[{index}]` has over {MAX_TEXT_CHARACTERS:,} characters. Split it.")
    return texts


def _lone_surrogate(content: str) -> HTTPException | None:
    """msgspec refuses one without saying in which text it stands; json lets it through."""
    try:
        index = next(index for index, text in enumerate(json.loads(content)["texts"]) if _SURROGATE.search(text))
    except (StopIteration, ValueError, RecursionError, KeyError, TypeError):
        return None
    return HTTPException(422, f"`$.texts[{index}]` holds a lone surrogate. A cut may have split an emoji: mend that.")


def answer_of(model: str, results: Sequence[Result], languages: Container[str]) -> bytes:
    """An `ExtractAnswer`. `languages` are those that the loaded models are made for."""
    return msgspec.json.encode({"model": model, "results": [_text_result(each, languages) for each in results]})


def _text_result(result: Result, languages: Container[str]) -> dict[str, Any]:
    """The text's record, less what only a row of a file has."""
    record = Record(0, result.text, {}, result.model, tuple(result), language=result.language, unread=result.unread)
    values = marked_if_unsuited(record, languages).to_dict()
    del values["row"], values["fields"]
    return values
