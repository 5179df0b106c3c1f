"""Nested objects as fields with dotted names."""

from collections.abc import Iterator, Mapping
from typing import Any

# Each field repeats the names above it, so an object with a longer name stays whole.
_MAX_NAME_CHARACTERS = 300


def dotted(fields: Mapping[str, Any]) -> dict[str, Any]:
    """`{"review": {"stars": 5}}` gives `{"review.stars": 5}`. Lists stay as they are."""
    flat: dict[str, Any] = {}
    for name, value in _leaves(fields, ""):
        flat[f"{name}_{len(flat) + 1}" if name in flat else name] = value
    return flat


def with_dotted(fields: dict[str, Any]) -> dict[str, Any]:
    """The fields, and also what is nested in them."""
    return fields | dotted(fields) if any(isinstance(value, dict) for value in fields.values()) else fields


def _leaves(fields: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for key, value in fields.items():
        name = f"{prefix}{key}"
        if isinstance(value, dict) and value and len(name) < _MAX_NAME_CHARACTERS:
            yield from _leaves(value, f"{name}.")
        else:
            yield name, value
