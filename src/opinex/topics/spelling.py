"""Aspects as they are counted and looked up, whatever their case, determiner or number."""

import html
import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

import regex

_Words = tuple[str, ...]
_DETERMINERS = frozenset("the a an this that these those my our your their his her its some all any".split())
_PRONOUNS = frozenset("it they them one ones everything overall".split())
# "food selection" and "selection of food" are about the food.
_ATTRIBUTES = frozenset(
    "quality selection choice range variety life size option offering offer area facility amount level standard "
    "lack type kind number system".split()
)
_JOINERS = frozenset("and or & / , of in on at for with to from".split())
_IRREGULAR = {"knives": "knife", "shelves": "shelf", "children": "child", "feet": "foot", "lenses": "lens"}
_MAX_WORDS = 32


def spelling(aspect: str) -> str:
    """The aspect in small letters, without determiners. An empty one means the whole thing."""
    plain = unicodedata.normalize("NFKC", html.unescape(aspect)).lower().replace("’", "'")
    words = plain.strip(" .,;:!?\"'()*-").split()
    while words and words[0] in _DETERMINERS:
        words.pop(0)
    return "" if " ".join(words) in _PRONOUNS else " ".join(words)


def _singular(word: str) -> str:
    """The same for a word and its plural, though not always a word: "cookie" and "cookies" give "cooky"."""
    word = _IRREGULAR.get(word, word)
    if len(word) > 2 and word.endswith("s") and not word.endswith(("ss", "lens", "news")):
        word = word[:-1]
    return re.sub(r"(?<=ch|sh|ss|.x|to)e$|(?<=.u)se$", "", re.sub(r"(?<=..)ie$", "y", word))


def _words(aspect: str) -> _Words:
    words = regex.findall(r"[\p{L}\p{M}\p{N}]+|[&/,]", re.sub(r"'s\b", "", aspect))[:_MAX_WORDS]
    return tuple(word if word in _JOINERS else _singular(word) for word in words if word not in _DETERMINERS) or (
        aspect,
    )


@lru_cache(maxsize=50_000)
def key_of(aspect: str) -> str:
    """ "leg room", "leg-room" and "legrooms" share one."""
    return "".join(_words(spelling(aspect)))


def broader_keys(aspect: str) -> Iterator[str]:
    """Of the shorter aspects that this one is a kind of, the closest first: "battery life" is about the battery."""
    return map("".join, _shortenings(_words(spelling(aspect))))


def _shortenings(words: _Words) -> list[_Words]:
    """The best first."""
    joint = next((index for index, word in enumerate(words) if index and word in _JOINERS), None)
    if joint is not None:
        before, after = words[:joint], words[joint + 1 :]
        part = after if words[joint] == "of" and before[-1] in _ATTRIBUTES and after else before
    elif words[-1] in _ATTRIBUTES:
        part = words[:-1]
    else:
        part = words[1:]
    return [part, *_shortenings(part)] if part else []
