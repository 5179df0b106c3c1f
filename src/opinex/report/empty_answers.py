"""What people write under Pros or Cons when they have nothing to put there.

It takes word lists: by their meaning vectors, "nothing works" and "nothing to complain about" are as like "none".
"""

import unicodedata
from functools import cache

import regex

from opinex.report.phrases import UNSPACED_LETTER
from opinex.types import Sentiment

# A line for English, and then the other languages that the models are made for.
_NONE = (
    "no none non nothing nil nope not na n/a n.a null zero cant can't cannot couldn't couldnt don't dont didn't "
    "haven't nichts nix kein keine keins keiner keinen rien aucun aucune ras r.a.s pas néant nada ninguno ninguna "
    "ningún nenhum nenhuma não sin sem niente nulla nessuno nessuna nessun res cap niets niks geen nvt n.v.t inget "
    "inga ingen ingenting intet nic nič brak żadnych žádné žádný žiadne nemám nemá ništa nema yok hiçbir hiç tidak "
    "nihil không нет нету ничего никаких не немає нема нічого жодних لا नहीं 없음 없다 없어요 없습니다 없었어요 "
    "なし ナシ 無し ない 無い ありません ありませんでした なかった 没有 沒有 无 無 ไม่มี"
)
_FILLERS = (
    "a any anything applicable about add all at can come comes comment comments could else far for find found have "
    "here honest honestly i i've in is it many me mention mind moment much note now of one particular point present "
    "really report say see so speak specific stay such that the there there's thing things think this thus time to "
    "up was we were whatsoever worth yet major real significant absolutely are be currently "
    "zu gar bisher bislang gibt gab es eigentlich à a signaler dire redire de du tout pour le moment particulier "
    "que en em por el ahora momento destacar comentar declarar decir hay tengo tenho há da segnalare di per ora "
    "op te merken att at zatím zatiaľ ma şey bir ada có gì пока особо их поки يوجد توجد شيء कुछ कोई है भी "
    "딱히 특별히 特に とくに は です 暂时 暂 暫 什么 什麼 特别 ค่ะ ครับ"
)
# "No complaints" is nothing under Cons, but praise under Pros.
_OF_THE_SIDE: dict[Sentiment, str] = {
    "negative": (
        "con cons complain complaint complaints negative negatives downside downsides drawback drawbacks problem "
        "problems issue issues bad dislike disliked fault faults wrong disadvantage disadvantages improve change "
        "nachteile meckern beanstanden bemängeln auszusetzen negatives inconvénient inconvénients reprocher négatif "
        "contras queja quejas desventajas malo negativo objetar reclamar contro difetti svantaggi nadelen minpunten "
        "klagen nackdelar ulemper wad uwag minusów zápory nevýhody mana eksi eksisi kekurangan минусов недостатков "
        "выявлено обнаружено нашел нашёл нашла недоліків мінусів виявлено عيوب سلبيات कमी "
        "단점 不満 欠点 缺点 缺點 ข้อเสีย"
    ),
    "positive": (
        "pro pros good positive positives upside upsides advantage advantages like liked special "
        "vorteile avantage avantages positif ventajas bueno positivo prós vantaggi voordelen pluspunten fördelar "
        "fordele fordeler zalet plusów klady výhody kelebihan плюсов достоинств хорошего переваг плюсів مميزات "
        "장점 优点 優點 ข้อดี"
    ),
}
# Under Cons these say that there are none.
_ALL_IS_WELL = regex.compile(
    r"(?:i |we )?(?:liked|loved) (?:everything|it all)"
    r"|(?:it was |it's )?(?:all|everything|alles|tout|todo|tudo|tutto|allt|alt|wszystko|vše|все|всё)"
    r"(?: (?:is|was|war|ist|est|était|estuvo|fue|foi|era|var|było|было))?(?: (?:very|sehr|très|muy|muito))?"
    r" (?:good|great|fine|ok|okay|perfect|excellent|super|top|gut|bestens|perfekt|bien|parfait|perfecto|correcto|bom"
    r"|ótimo|perfeito|bene|perfetto|goed|prima|bra|хорошо|отлично|добре)"
)
_WORD = regex.compile(r"\w+(?:['./]\w+)*")
_UNSPACED = regex.compile(UNSPACED_LETTER)
_LONGEST_CHARACTERS = 80


def says_nothing(clause: str, side: Sentiment) -> bool:
    """It has no letters, or a word for "none" and no word that names something."""
    if len(clause) > _LONGEST_CHARACTERS:
        return False
    words = _words(clause)
    if not any(character.isalpha() for word in words for character in word):
        return True
    if side == "negative" and _ALL_IS_WELL.fullmatch(" ".join(words)):
        return True
    none, known, unspaced = _vocabulary(side)
    words = [part for word in words for part in unspaced.findall(word)]
    return known.issuperset(words) and not none.isdisjoint(words)


def _words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold().replace("’", "'"))


@cache
def _vocabulary(side: Sentiment) -> tuple[frozenset[str], frozenset[str], regex.Pattern[str]]:
    """The words for "none", all known words, and a pattern that cuts those out of a run without spaces."""
    known = _words(f"{_NONE} {_FILLERS} {_OF_THE_SIDE[side]}")
    unspaced = sorted(filter(_UNSPACED.match, known), key=len, reverse=True)
    return frozenset(_words(_NONE)), frozenset(known), regex.compile("|".join([*unspaced, ".+"]))
