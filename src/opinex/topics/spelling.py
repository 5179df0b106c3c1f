"""Groups the aspects that people wrote into topics."""

import html
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping

OVERALL = "overall"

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
# "cabin crew" joins "crew" unless it is more than this many times as common.
_HEAD_SHARE = 5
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
    words = re.findall(r"[^\W_]+|[&/,]", re.sub(r"'s\b", "", aspect))[:_MAX_WORDS]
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
        self._counts: Counter[str] = Counter()
        for aspect, count in mentions.items():
            self._counts[_key(_words(aspect))] += count
        self._one_word = {_key(words) for words in map(_words, mentions) if len(words) == 1}
        roots = {aspect: self._root(_words(aspect)) for aspect in mentions}
        # A topic goes by its commonest spelling: "entertainment system", not "system".
        names = {"": OVERALL}
        for aspect in sorted(mentions, key=lambda each: (-mentions[each], len(each), each)):
            names.setdefault(roots[aspect], self._chosen_names.get(aspect, aspect))
        names |= self._chosen
        self.of_spelling = {aspect: names[root] for aspect, root in roots.items()}

    def _root(self, words: _Words) -> str:
        broader = None if _key(words) in self._chosen else self._broader(words)
        return self._root(broader) if broader else _key(words)

    def _broader(self, words: _Words) -> _Words | None:
        """The shorter aspect that this one is a kind of, where people also use that alone."""
        if _key(words) in self._one_word:
            return None
        count = self._counts[_key(words)]
        for shorter in _shortenings(words):
            key = _key(shorter)
            if key in self._chosen or count <= _HEAD_SHARE * self._counts[key]:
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
