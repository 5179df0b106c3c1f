"""Which language a text is in, and so which model should read it."""

import re
import threading
import unicodedata
from typing import Any, NamedTuple

from opinex.text.alphabets import has_other_script
from opinex.text.english import is_plain_english, known_share

ENGLISH = "en"
COVERED = frozenset("ar ca cs da de en es fr hi hr id it ja ko nl no pl pt ru sk sv th tr uk vi zh".split())
"""The languages that the bundled models are made for."""

# The identifier often takes a covered language for one of these near relatives, which the models can read too.
_COVERED_RELATIVES = {
    **dict.fromkeys(("ary", "arz"), ("ar",)),
    **dict.fromkeys(("wuu", "yue"), ("zh",)),
    **dict.fromkeys(("an", "ext", "gl", "lij", "oc", "vec"), ("ca", "es", "fr", "it", "pt")),
    **{"bs": ("hr",), "ms": ("id",), "nn": ("no",), "pcm": ("en",)},
}
_NO_LANGUAGE = "zxx"
_READ_CHARACTERS = 1000
_WITHOUT_LANGUAGE = re.compile(r"<[^<>]{1,200}>|&#?\w{2,8};|(?:https?://|www\.|@)\S+")
_DRAWN_OUT = re.compile(r"([^\W\d_])\1\1+")
_WORD = re.compile(r"[^\W\d_]+")
_FEWEST_WORDS = 3
# A covered language is named from this chance on, if it also has this share of all the covered ones' chances.
_SURE_CHANCE, _SURE_SHARE = 0.1, 0.5
_UNCOVERED_BELOW = 0.01
# How many times likelier than English another language must be: if no word is English, and if all of them are.
_ODDS_AGAINST_ENGLISH = (2.2, 7)

_loading = threading.Lock()
_identifier: Any = None


class Verdict(NamedTuple):
    """`language` is `None` where the text is too short to tell. Even then it may plainly need more than English."""

    language: str | None
    english_will_do: bool


def language_of(text: str) -> str | None:
    """An ISO 639 code, or `None` where the text is too short to tell. One outside `COVERED` is all but certain."""
    return verdict_on(text).language


def verdict_on(text: str) -> Verdict:
    sample = _WITHOUT_LANGUAGE.sub(" ", text.lstrip()[:_READ_CHARACTERS])
    sample = _DRAWN_OUT.sub(lambda run: run[0][:2], unicodedata.normalize("NFKC", sample))
    words, latin_only = _WORD.findall(sample.lower()), not has_other_script(text)
    english = ENGLISH if len(words) >= _FEWEST_WORDS else None
    if is_plain_english(words):
        return Verdict(english, latin_only)
    chances = _chances(sample, latin_only)
    likeliest, nearest = max(chances, key=chances.__getitem__), max(sorted(COVERED), key=chances.__getitem__)
    covered = sum(chance for language, chance in chances.items() if language in COVERED)
    if covered < _UNCOVERED_BELOW:
        return Verdict(None, latin_only) if likeliest == _NO_LANGUAGE else Verdict(likeliest, english_will_do=False)
    least, most = _ODDS_AGAINST_ENGLISH
    if latin_only and chances[nearest] <= least * (most / least) ** known_share(words) * chances[ENGLISH]:
        return Verdict(english if nearest == ENGLISH else None, english_will_do=True)
    is_sure = chances[nearest] >= max(_SURE_CHANCE, _SURE_SHARE * covered)
    return Verdict(nearest if is_sure else None, english_will_do=False)


def _chances(text: str, latin_only: bool) -> dict[str, float]:
    # Serbian is close to Croatian only in Latin letters.
    relatives = _COVERED_RELATIVES | ({"sr": ("hr",)} if latin_only else {})
    ranked: dict[str, float] = dict(identifier().rank(text))
    chances = ranked.copy()
    for language, covered in relatives.items():
        closest = max(covered, key=ranked.__getitem__)
        chances[closest] = max(chances[closest], chances.pop(language, 0))
    return chances


def identifier() -> Any:
    """Loaded on first use, since plain English does not need it."""
    global _identifier
    with _loading:
        if _identifier is None:
            from opinex.text.identifier import load_identifier

            _identifier = load_identifier()
    return _identifier
