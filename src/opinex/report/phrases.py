"""The words shown for an opinion. A model may leave the negator out, which would turn the meaning round."""

import html
import re

_NEGATOR = re.compile(
    r"\b(?:not|no|never|nor|neither|nothing|none|hardly|barely|without|less|least|cannot|far from|anything but"
    r"|lack(?:s|ed|ing)?|\w+n['’]t|(?:is|was|are|were|do|does|did|would|could|ca|wo)nt"
    r"|(?:could|should)(?: be| have been))\b(?! only)",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(r"[.,;:!?()\n]| [-–—] |\b(?:and|but|because|though|although|yet|while|just)\b", re.IGNORECASE)
_REACH_CHARACTERS, _REACH_WORDS = 60, 4


def opinion_start(text: str, start: int, end: int) -> int:
    """Where the opinion begins, or a negator shortly before it in its clause."""
    if _NEGATOR.search(text, start, end):
        return start
    reach = max(0, start - _REACH_CHARACTERS)
    clause = max((match.end() for match in _CLAUSE_END.finditer(text, reach, start)), default=reach)
    negators = list(_NEGATOR.finditer(text, clause, start))
    if negators and len(text[negators[-1].end() : start].split()) <= _REACH_WORDS:
        return negators[-1].start()
    return start


def phrase(words: str) -> str:
    return " ".join(html.unescape(words).lower().replace("’", "'").split()).strip(".,;:!")
