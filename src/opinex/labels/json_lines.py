"""Labels in our own JSON Lines: a label record is a result record without confidences."""

from typing import Any

import msgspec

from opinex.results.records import StoredTriplet
from opinex.types import Example


class _LabelRecord(msgspec.Struct):
    text: str
    triplets: list[StoredTriplet]
    pretokenised: bool = False
    one_sentence: bool = False
    style: str | None = None
    error: str | None = None


def example_of_record(record: Any) -> Example:
    # Not strict, since data frames write the offset 4 as 4.0.
    parsed = msgspec.convert(record, _LabelRecord, strict=False)
    if parsed.error:
        raise ValueError(f"this row was not read when it was extracted ({parsed.error})")
    triplets = tuple(each.checked(parsed.text) for each in parsed.triplets)
    return Example(parsed.text, triplets, parsed.pretokenised, parsed.one_sentence, parsed.style)


def label_record(example: Example) -> dict[str, Any]:
    triplets = [triplet.to_dict() for triplet in example.triplets]
    for triplet in triplets:
        del triplet["confidence"]
    optional = {"pretokenised": example.pretokenised, "one_sentence": example.one_sentence, "style": example.style}
    return {"text": example.text, "triplets": triplets, **{key: value for key, value in optional.items() if value}}
