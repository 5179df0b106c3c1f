"""Which language a text is in, and so which model should read it."""

import re
import threading
import unicodedata
from collections import Counter
from typing import Any, NamedTuple

from opinex.errors import OpinexError
from opinex.text.english import is_plain_english, known_share

ENGLISH = "en"
COVERED = frozenset("ar ca cs da de en es fr hi hr id it ja ko nl no pl pt ru sk sv th tr uk vi zh".split())
"""The languages that the bundled models are made for."""

# The identifier often takes a covered language for one of these, which the models can read in any case.
_CLOSEST_COVERED = {
    **{"ary": "ar", "arz": "ar", "wuu": "zh", "yue": "zh", "bs": "hr", "ms": "id", "nn": "no", "pcm": "en"},
    **{"an": "es", "ext": "es", "gl": "pt", "lij": "it", "vec": "it", "oc": "ca"},
}
_NO_LANGUAGE = "zxx"
_READ_CHARACTERS = 1000
_NO_LANGUAGE_IN = re.compile(r"<[^<>]{1,200}>|&#?\w{2,8};|(?:https?://|www\.|@)\S+")
_WORD = re.compile(r"[^\W\d_]+")
_FEWEST_WORDS = 3
_SURE = 0.5
_UNCOVERED_BELOW = 0.01
# How many times likelier than English another language must be: if no word is English, and if all of them are.
_ODDS_AGAINST_ENGLISH = (3, 30)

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
    sample = _NO_LANGUAGE_IN.sub(" ", text.lstrip()[:_READ_CHARACTERS])
    sample = unicodedata.normalize("NFKC", sample)
    words = _WORD.findall(sample.lower())
    latin_only = text.isascii() or not _has_other_script(text)
    if is_plain_english(words):
        return Verdict(ENGLISH if len(words) >= _FEWEST_WORDS else None, latin_only)
    chances = _chances(sample, latin_only)
    covered = {language: chances[language] for language in sorted(COVERED)}
    if sum(covered.values()) < _UNCOVERED_BELOW and (language := chances.most_common(1)[0][0]) != _NO_LANGUAGE:
        return Verdict(language, english_will_do=False)
    likeliest = max(covered, key=covered.__getitem__)
    least, most = _ODDS_AGAINST_ENGLISH
    if latin_only and covered[likeliest] <= least * (most / least) ** known_share(words) * covered[ENGLISH]:
        is_sure = likeliest == ENGLISH and len(words) >= _FEWEST_WORDS
        return Verdict(ENGLISH if is_sure else None, english_will_do=True)
    is_sure = covered[likeliest] >= _SURE * sum(covered.values())
    return Verdict(likeliest if is_sure else None, english_will_do=False)


def _has_other_script(text: str) -> bool:
    from opinex.text.alphabets import has_other_script

    return has_other_script(text)


def _chances(text: str, latin_only: bool) -> Counter[str]:
    # Serbian is close to Croatian only in Latin letters.
    closest = _CLOSEST_COVERED | ({"sr": "hr"} if latin_only else {})
    chances: Counter[str] = Counter()
    for language, chance in identifier().rank(text):
        chances[closest.get(language, language)] += chance
    return chances


def identifier() -> Any:
    """Loaded on first use, since that takes about a second."""
    global _identifier
    with _loading:
        if _identifier is None:
            from py3langid.langid import MODEL_FILE, LanguageIdentifier

            try:
                _identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
            except OSError as error:
                raise OpinexError(
                    f"The language identifier could not be unpacked ({error.strerror}). It needs 70 MB in the "
                    "temporary folder: set TMPDIR to one with room, or name the texts' language with `language=`."
                ) from None
    return _identifier


def plainly_not_english(text: str) -> bool:
    return language_of(text) not in (None, ENGLISH)
