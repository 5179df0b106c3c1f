"""Finds where nested records keep their reviews, by the names along each path and the texts at its end."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from opinex.errors import OpinexError
from opinex.files.tables.json_shapes import records_in
from opinex.files.tables.names import (
    comparable,
    listed,
    name_words,
    names_a_reply,
    names_a_text,
    names_something_else,
    side_named,
)

KeyPath = tuple[str, ...]

SAMPLE_RECORDS = 200
_MAX_DEPTH = 20
_MAX_VALUES_SEEN = 200_000
_COUNTED_CHARACTERS = 500
_PROSE_WORDS = 3
_CLEAR_LEAD = 3
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\d_]+")
_OUTCOME = re.compile(r"ok|success(ful)?|error|fail(ed|ure)?|true|false|0|[2-5]\d\d|[a-z]+_[a-z_]+")

# As `name_words` gives them, without a plural's s.
_OUTCOME_KEYS = frozenset(name_words("status code success ok error"))
_WRAPPERS = frozenset(name_words("label value rendered raw plain t cdata"))
_PAYLOADS = frozenset(name_words("data results items records entry entries rows"))
_NOT_THE_CUSTOMER = frozenset(name_words("owner seller developer management similar related"))
_ABOUT_SOMETHING = frozenset(
    name_words(
        "author reviewer user customer consumer profile name title headline summary address location place product "
        "business category categories tag photo image link url error warning status meta metadata schema"
    )
)
_BY_CONTENT, _BY_NAME, _CALLED_REVIEWS = 1, 2, 3


@dataclass(frozen=True)
class Layout:
    """`level` leads to the records, and is empty where they are those at the top."""

    level: KeyPath = ()
    text_is_nested: bool = False
    candidates: Sequence[str] = ()
    renamed: dict[str, str] = field(default_factory=dict)
    named_in_full: bool = False


class _Text(NamedTuple):
    path: KeyPath
    level: KeyPath
    rank: int
    named: bool
    words: int
    varies: bool

    @property
    def is_direct(self) -> bool:
        return len(self.path) <= len(self.level) + 1


class Survey:
    """Is shown the first records, and notes the texts under each path of keys."""

    def __init__(self, name: str) -> None:
        self.lists: dict[KeyPath, bool] = {}
        self._name, self._seen = name, 0
        self._texts: dict[KeyPath, set[str]] = {}
        self._plain_at_top: set[str] = set()
        self._keys: dict[KeyPath, dict[str, None]] = {}
        self._beside_outcome: set[KeyPath] = set()

    @property
    def is_full(self) -> bool:
        return self._seen > _MAX_VALUES_SEEN

    def see(self, value: Any, path: KeyPath = ()) -> None:
        self._seen += 1
        if isinstance(value, str):
            self._texts.setdefault(path, set()).add(value[:_COUNTED_CHARACTERS].strip())
        elif isinstance(value, dict) and len(path) < _MAX_DEPTH:
            if any(_tells_outcome(key, inner) for key, inner in value.items()):
                self._beside_outcome.add(path)
            for key, inner in value.items():
                if self._seen > 2 * _MAX_VALUES_SEEN:
                    return
                self._keys.setdefault(path, {})[key] = None
                self._see_key(inner, (*path, key))

    def _see_key(self, value: Any, path: KeyPath) -> None:
        records = records_in(value)
        if records is None:
            if len(path) == 1 and isinstance(value, str) and value.strip():
                self._plain_at_top.add(path[0])
            self.see(value, path)
            return
        self._seen += 1
        self.lists[path] = self.lists.get(path, False) or any(isinstance(each, dict) for each in records[:1])
        # Spread over the list, since an export may begin with all that has no text.
        later = records[SAMPLE_RECORDS :: len(records) // SAMPLE_RECORDS + 1]
        for record in records[:SAMPLE_RECORDS] + later:
            self.see(record, path)
            if self.is_full:
                break

    def named(self, wanted: Sequence[str]) -> Layout | None:
        """Where the user's columns are. A path may leave out its beginning, or end at an object with one text."""
        found = {name: path for name in wanted if (path := self._path_of(name))}
        if not found:
            return None
        level = max(map(self._level_of, found.values()), key=len)
        if others := [name for name, path in found.items() if self._level_of(path) != level]:
            raise OpinexError(f"In {self._name}, {listed(others)} is not in the same list as the other `column=`.")
        inner = {name: path[len(level) :] for name, path in found.items()}
        renamed = {column: name for name, path in inner.items() if not _same(column := _dotted(path), name)}
        nested = [_dotted(path) for path in inner.values() if len(path) > 1]
        in_full = any(_same(_dotted(path), _without_brackets(name)) for name, path in found.items())
        return Layout(level, bool(nested), nested, renamed, in_full)

    def is_certain_of(self, wanted: Sequence[str]) -> bool:
        """A path in full cannot be outdone by a later record, as a part of one can."""
        paths = {comparable(_dotted(path)) for path in self._texts if len(path) > 1} if wanted else set()
        return bool(wanted) and all(comparable(_without_brackets(name)) in paths for name in wanted)

    def _path_of(self, name: str) -> KeyPath | None:
        name = _without_brackets(name)
        steps = name.count(".") + 1

        def ends_with_name(path: KeyPath) -> bool:
            return any(_same(_dotted(path[start:]), name) for start in range(max(len(path) - steps, 0), len(path)))

        paths = [path for path in self._texts if ends_with_name(path)]
        whole = [path for path in paths if _same(_dotted(path), name)]
        if whole and not self._is_status(whole[0]):
            return whole[0]
        paths = [path for path in paths if not any(map(names_a_reply, path[:-steps]))]
        paths = paths or [path for path in self._texts if ends_with_name(path[:-1]) and self._text(path).named]
        if len(paths) > 1:
            texts = [text for text in map(self._text, paths) if text.rank]
            paths = [text.path for text in self._best(texts)] or list(filter(self._level_of, paths)) or paths
        if len(paths) > 1:
            raise self._several(paths)
        return paths[0] if paths else None

    def likeliest(self, *, alone: bool) -> Layout:
        """`alone` says that the file is one object, which may be an envelope."""
        texts = [self._text(path) for path in self._texts]
        top = [text for text in texts if not text.level and text.is_direct]
        best = self._best([text for text in texts if text.rank and (text.level or not text.is_direct)])
        if not best or any(self._outweighs(text, best[0], alone) for text in top):
            return Layout() if best else self._without_texts(top, alone)
        if len({text.level for text in best if _CLEAR_LEAD * text.words >= best[0].words}) > 1:
            raise self._several([text.path for text in best])
        level = best[0].level
        if best[0].is_direct:
            return self._flat_at(level)
        return Layout(level, True, [_dotted(text.path[len(level) :]) for text in best if text.level == level])

    def _flat_at(self, level: KeyPath) -> Layout:
        """The text is one of the records' own fields, and never a parent's."""
        keys = [*self._keys.get(level, ()), *(["text"] if level in self._texts else ())]
        return Layout(level, False, [key for key in dict.fromkeys(keys) if not _ends_in(key, "html")] or keys)

    def _outweighs(self, top: _Text, nested: _Text, alone: bool) -> bool:
        """Whether a text at the top is the review, and what is nested only belongs to it."""
        if top.path and top.path == nested.path[:-1]:
            return top.words >= nested.words
        if not top.path or (top.named and _ends_in(top.path[0], "review")):
            return True
        if nested.rank == _CALLED_REVIEWS and (not top.named or _ends_in(nested.path[0], "review")):
            as_wordy = _CLEAR_LEAD * top.words >= nested.words
            return top.named and as_wordy and not nested.level and not self._is_status(top.path)
        if self._is_status(top.path) and (nested.named or nested.level):
            return top.varies and (top.words >= nested.words or not nested.named)
        if alone and nested.level and holds_payload(nested.level[-1]) and (nested.varies or not top.named):
            return False
        if top.named:
            return True
        if not top.rank:
            is_answer = top.varies and not names_something_else(top.path[0]) and not _is_aside(top.path)
            return is_answer and not nested.named and top.words >= nested.words
        if alone and nested.level and nested.varies:
            return False
        return not nested.named or top.words >= nested.words

    def _without_texts(self, top: list[_Text], alone: bool) -> Layout:
        statuses = [path for path in self._texts if self._is_status(path) and not self._is_in_records(path)]
        if any(text.named and not (alone and text.path in statuses) for text in top):
            return Layout()
        lists = [path for path, of_objects in self.lists.items() if of_objects and not self._level_of(path[:-1])]
        reviews = [path for path in self.lists if _ends_in(path[-1], "review")]
        if reviews and (alone or self.lists[reviews[0]] or not any(text.rank for text in top)):
            return self._flat_at(reviews[0])
        if not alone:
            return Layout()
        lists = [path for path in lists if not _ends_in(path[-1], "error", "warning")]
        if len(lists) > 1:
            lists = [path for path in lists if holds_payload(path[-1]) or names_a_text(path[-1])] or lists
        if len(lists) > 1:
            raise self._several([path for path in self._texts if self._level_of(path)] or lists)
        if lists:
            return self._flat_at(lists[0])
        is_envelope = any(holds_payload(path[-1]) for path in self.lists)
        said = [path for path in statuses if is_envelope or len(path) > 1 or () in self._beside_outcome]
        if said:
            raise OpinexError(
                f"{self._name} holds no reviews, only the status message {max(self._texts[said[0]])[:200]!r}. "
                f"Export it again, or give `column={_dotted(said[0])!r}` to read that."
            )
        return Layout()

    def _best(self, texts: list[_Text]) -> list[_Text]:
        """Those of the highest rank, the wordiest first. A record's own text goes before what is nested in it."""
        rank = max((text.rank for text in texts), default=0)
        texts = [text for text in texts if text.rank == rank]
        levels = {text.level for text in texts if text.level or text.varies}
        texts = [text for text in texts if not any(text.level[:n] in levels for n in range(len(text.level)))]
        texts = [text for text in texts if text.level or text.varies] or texts
        texts = [text for text in texts if text.named] or texts
        texts = [text for text in texts if not _is_second_choice(text)] or texts
        direct = {text.level for text in texts if text.is_direct}
        texts = [text for text in texts if text.is_direct or text.level not in direct]
        return sorted(texts, key=lambda text: -text.words)

    def _text(self, path: KeyPath) -> _Text:
        level, values = self._level_of(path), self._texts[path]
        # Without digits, "Page 1 of 3" is one text; links and identifiers are none.
        phrases = {tuple(_WORD.findall(each)) for each in values if not re.fullmatch(r"[!-~]*[/@_\d][!-~]*", each)}
        phrases.discard(())
        words = sum(map(len, phrases))
        steps = path[max(len(level) - 1, 0) :]
        while len(steps) > 1 and _WRAPPERS.issuperset(_words(steps[-1])):
            steps = steps[:-1]
        key = steps[-1] if steps else "text"
        named = bool((names_a_text(key) or side_named(key)) and (words or not any(values)))
        prose = bool(words) and words >= _PROSE_WORDS * len(phrases) and not names_something_else(key)
        if not (named or prose) or _is_aside(steps):
            rank = 0
        elif any(_ends_in(step, "review") for step in steps):
            rank = _CALLED_REVIEWS
        elif not level and len(phrases) < 2 and self._is_status(path):
            rank = 0
        else:
            rank = _BY_NAME if named else _BY_CONTENT
        return _Text(path, level, rank, named, words, len(phrases) > 1)

    def _is_status(self, path: KeyPath) -> bool:
        if not path or path in self.lists:
            return False
        said_so = len(_words(path[-1])) > 1 and not _OUTCOME_KEYS.isdisjoint(_words(path[-1])[:-1])
        if not (said_so and names_a_text(path[-1])) and not _ends_in(path[-1], "message", "msg", "response"):
            return False
        repeats = len({re.sub(r"\d", "", each) for each in self._texts[path]}) == 1
        return said_so or repeats or path[:-1] in self._beside_outcome

    def _is_in_records(self, path: KeyPath) -> bool:
        return bool(level := self._level_of(path)) and not _ends_in(level[-1], "error", "warning")

    def _level_of(self, path: KeyPath) -> KeyPath:
        """The way to the innermost list. A list in a column of plain texts is only a bad row."""
        if len(path) == 1 and path[0] in self._plain_at_top:
            return ()
        return next((path[:n] for n in range(len(path), 0, -1) if path[:n] in self.lists), ())

    def _several(self, paths: Sequence[KeyPath]) -> OpinexError:
        choices = listed([_dotted(path) for path in paths])
        return OpinexError(f"Several places in {self._name} could hold the reviews: {choices}. Choose with `column=`.")


def holds_payload(key: str) -> bool:
    return _ends_in(key, *_PAYLOADS)


def _is_aside(steps: KeyPath) -> bool:
    """A reply, or a text about the author, the product or the request."""
    if any(names_a_reply(step) or not _NOT_THE_CUSTOMER.isdisjoint(_words(step)) for step in steps):
        return True
    for step in reversed(steps):
        if _ends_in(step, "review", "comment", "feedback"):
            return False
        if _ends_in(step, *_ABOUT_SOMETHING):
            return True
    return False


def _is_second_choice(text: _Text) -> bool:
    """Beside another text, a response is the owner's, and these others say the same again."""
    words = {word for step in text.path[len(text.level) :] for word in _words(step)}
    return not words.isdisjoint(("response", "html", "translated", "translation"))


def _tells_outcome(key: str, value: Any) -> bool:
    return (
        isinstance(value, str | int)
        and bool(_OUTCOME.fullmatch(str(value)[:40].lower()))
        and _ends_in(key, *_OUTCOME_KEYS)
    )


def _words(key: str) -> list[str]:
    return name_words(key[:200]) or [""]


def _ends_in(key: str, *words: str) -> bool:
    """ "reviews_data" and "reviewList" are reviews as well."""
    *before, last = _words(key)
    return last in words or (last in ("data", "list") and bool(before) and before[-1] in words)


def _dotted(path: KeyPath) -> str:
    return ".".join(path) or "text"


def _without_brackets(name: str) -> str:
    """jq writes ".reviews[].text", and JSONPath "$.reviews[*].text"."""
    return re.sub(r"\[\*?\]|^\$?\.", "", name)


def _same(one: str, other: str) -> bool:
    return comparable(one) == comparable(other)
