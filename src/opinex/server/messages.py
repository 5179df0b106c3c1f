"""The bodies of requests and answers. A refusal names the field, and never repeats what was in it."""

import asyncio
import json
from collections.abc import Sequence
from typing import Annotated

from fastapi import HTTPException, Request
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from opinex.result import Result
from opinex.types import MAX_TEXT_CHARACTERS, Triplet

MAX_BODY_BYTES = 16_000_000
MAX_TEXTS = 1000
BODY_SECONDS = 60
_FIX = 'Send JSON like {"texts": ["Great sound."]}.'
_PROBLEMS = {
    "model_type": "is not an object",
    "missing": "is missing",
    "extra_forbidden": "is not a known field",
    "list_type": "is not a list",
    "string_type": "is not a string",
    "string_unicode": "holds a lone surrogate, which is not Unicode text; a cut may have split an emoji",
}
_OVER_LIMITS = {
    "too_long": f"has over {MAX_TEXTS:,} texts. Send them in several requests.",
    "string_too_long": f"has over {MAX_TEXT_CHARACTERS:,} characters. Split it.",
}


class ExtractRequest(BaseModel):
    model_config = ConfigDict(
        strict=True, extra="forbid", json_schema_extra={"examples": [{"texts": ["The battery dies fast."]}]}
    )
    texts: Annotated[
        list[Annotated[str, Field(max_length=MAX_TEXT_CHARACTERS)]], Field(max_length=MAX_TEXTS, fail_fast=True)
    ]


class TextResult(BaseModel):
    text: str
    triplets: list[Triplet]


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
        return ExtractRequest.model_validate(json.loads(body.decode("utf-8-sig"))).texts
    except ValidationError as error:
        raise _refusal(error) from None
    except UnicodeDecodeError as error:
        raise HTTPException(400, f"The body is not UTF-8 at byte {error.start}. {_FIX}") from None
    except json.JSONDecodeError as error:
        raise HTTPException(400, f"The body is not valid JSON ({error}). {_FIX}") from None
    except (RecursionError, ValueError):
        raise HTTPException(400, f"The body is nested too deeply, or holds a giant number. {_FIX}") from None


def _refusal(error: ValidationError) -> HTTPException:
    first = error.errors(include_input=False)[0]
    path = "".join(f"[{part}]" if isinstance(part, int) else part[:80] for part in first["loc"])
    field = f"`{path}`" if path else "The body"
    if first["type"] in _OVER_LIMITS:
        return HTTPException(413, f"{field} {_OVER_LIMITS[first['type']]}")
    return HTTPException(422, f"{field} {_PROBLEMS.get(first['type'], 'is not valid')}. {_FIX}")


def answer_of(model: str, results: Sequence[Result]) -> bytes:
    listed = [TextResult(text=result.text, triplets=result) for result in results]
    return ExtractAnswer(model=model, results=listed).model_dump_json().encode()
