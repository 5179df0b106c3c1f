"""Groups the aspects that people wrote into topics."""

import html
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping

OVERALL = "overall"

_Words = tuple[str, ...]
_DETERMINERS = frozenset("the a an this that these those my our your their his her its some all any".split())
_PRONOUNS = frozenset("it they them one ones everything overall".split())
# "food selection" and "selection of food" are about the food.
_ATTRIBUTES = frozenset(
    "quality selection choice range variety life size option offering offer area facility amount level standard "
    "lack type kind number".split()
)
_JOINERS = frozenset("and or & / , of in on at for with to from".split())
_IRREGULAR = {"knives": "knife", "shelves": "shelf", "children": "child", "feet": "foot", "lenses": "lens"}
# "cabin crew" joins "crew" unless it is more than this many times as common.
_HEAD_SHARE = 5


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
    return re.sub(r"(?<=ch|sh|ss|.x|to)e$", "", re.sub(r"(?<=..)ie$", "y", word))


def _words(aspect: str) -> _Words:
    words = re.findall(r"[^\W_]+|[&/,]", re.sub(r"'s\b", "", aspect)) or [aspect]
    return tuple(word if word in _JOINERS else _singular(word) for word in words if word not in _DETERMINERS) or (
        aspect,
    )


def _key(words: _Words) -> str:
    """ "leg room", "leg-room" and "legroom" share one."""
    return "".join(words)


class Topics:
    """`mentions` counts each spelling; `chosen` gives the user's own topic for some aspects."""

    def __init__(self, mentions: Counter[str], chosen: Mapping[str, str]) -> None:
        self._chosen = {_key(_words(spelling(aspect))): topic for aspect, topic in chosen.items()}
        self._chosen_names = {topic.casefold(): topic for topic in chosen.values()}
        self._spellings: dict[str, Counter[str]] = defaultdict(Counter)
        for aspect, count in mentions.items():
            self._spellings[_key(_words(aspect))][aspect] = count
        self._counts = Counter({key: counts.total() for key, counts in self._spellings.items()})
        self._one_word = {
            key for key, counts in self._spellings.items() if any(len(_words(each)) == 1 for each in counts)
        }
        self.of_spelling = {aspect: self._topic(_words(aspect)) for aspect in mentions}

    def _topic(self, words: _Words) -> str:
        key = _key(words)
        if key in self._chosen:
            return self._chosen[key]
        if broader := self._broader(words):
            return self._topic(broader)
        name = min(self._spellings[key].items(), key=lambda each: (-each[1], each[0]))[0] or OVERALL
        return self._chosen_names.get(name, name)

    def _broader(self, words: _Words) -> _Words | None:
        """The shorter aspect that this one is a kind of, where people also use that alone."""
        if _key(words) in self._one_word:
            return None
        count = self._counts[_key(words)]
        for shorter in _shortenings(words):
            key = _key(shorter)
            if key and (
                key in self._chosen or 0 < count <= _HEAD_SHARE * self._counts[key] or (not count and self._counts[key])
            ):
                return shorter
        return None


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
