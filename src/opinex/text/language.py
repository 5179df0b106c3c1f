"""Notices text that is plainly not English. It stays silent on anything short or mixed."""

import re

_ENGLISH = frozenset(
    "the and is was it to of for with this that not very but are were have has my you they we on at be "
    "good great bad love works nice i".split()
)
# Common words of Spanish, Portuguese, French, Italian, German, Dutch, the Nordic languages, Polish, Turkish
# and Indonesian that are no English words, or rare ones.
_FOREIGN = frozenset(
    "de la el los las que muy pero para por con una es del está muito não com uma é são mas mais bom "
    "le les des une est et très pas pour avec dans je nous était sont du il che di molto non è sono della "
    "und ist sehr nicht der das ein eine mit aber ich für auch zu sind het een niet van zijn maar heel erg "
    "och är inte det att og ikke er på jest nie bardzo się ale çok bir ve için değil yang dan tidak sangat "
    "y en se lo un bien bueno buena bon gut".split()
)
_READ_CHARACTERS = 1000
_MIN_LETTERS, _MIN_FOREIGN_WORDS = 4, 2
_LAST_LATIN, _LATIN_EXTENDED = "\u02ff", range(0x1E00, 0x1F00)


def plainly_not_english(text: str) -> bool:
    words = re.findall(r"[^\W\d_]+", text[:_READ_CHARACTERS].lower())
    if not text.isascii():
        letters = "".join(words)
        other_script = sum(letter > _LAST_LATIN and ord(letter) not in _LATIN_EXTENDED for letter in letters)
        if other_script >= _MIN_LETTERS and 2 * other_script > len(letters):
            return True
    foreign = len(_FOREIGN.intersection(words))
    return (
        foreign >= _MIN_FOREIGN_WORDS
        and foreign > 2 * len(_ENGLISH.intersection(words))
        and 8 * foreign >= len(set(words))
    )
