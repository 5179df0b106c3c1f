"""The words, phrases and sentences on which the small encoder learns to imitate the large one."""

import re
from collections.abc import Iterator
from pathlib import Path
from random import Random

import wordfreq

from opinex.labels.datasets import read_split
from opinex.types import Example
from recipes.english import findings, public_texts
from recipes.english.public_texts import AIR_TRAVEL
from recipes.english.sentences import single_sentences
from recipes.english.typed import as_typed
from recipes.multilingual import parallel
from recipes.multilingual.words import WORD_LISTS

# The model is scored on hotels and laptops, so it learns from no set about them and from no sentence that names one.
SETS = (
    "dmaste/beauty",
    "dmaste/fashion",
    "dmaste/home",
    "memd/Restaurant",
    "memd/Clothing",
    "czech",
    "polish/products",
)
SOURCES = [
    *(f"{name} train" for name in (*SETS, "m-absa/courses")),
    *(f"{file}, model-labelled" for file in public_texts.FILES if "hotels" not in file),
    "invented sentences and findings, model-labelled",
    "wordfreq's word lists",
]
SCORED_DOMAINS = re.compile(r"\b(hotels?|hostels?|motels?|laptops?|notebooks?|macbooks?|chromebooks?)\b", re.IGNORECASE)
_ENGLISH_WORDS, _OTHER_WORDS = 20_000, 2_500
_ENGLISH_SENTENCES, _SENTENCES_PER_LANGUAGE = 16_000, 350
_LONGEST = 160


def allowed(text: str) -> bool:
    return not SCORED_DOMAINS.search(text) and not AIR_TRAVEL.search(text)


def labelled_sentences(data: Path) -> list[Example]:
    real = [
        each.as_typed
        for each in findings.real_sentences(data)
        if each.split.startswith("train") and "hotels" not in each.file
    ]
    lodging = {
        line.partition("\t")[0] for line in public_texts.lines_of(findings.FOLDER / "written/round-1/hotels.tsv")
    }
    written = [each for each in findings.written_sentences() if each.text not in lodging]
    reviews = (review for name in SETS for review in read_split(data, name, "train"))
    public = [as_typed(sentence) for review in reviews for sentence in single_sentences(review)]
    return [each for each in (*real, *written, *public) if each.triplets and allowed(each.text)]


def phrases_of(example: Example) -> Iterator[str]:
    for triplet in example.triplets:
        aspect = triplet.aspect.text if triplet.aspect else ""
        yield from filter(None, (aspect, f"{aspect} {triplet.opinion.text}".strip()))


def texts_to_imitate(data: Path) -> list[str]:
    random, labelled = Random(0), labelled_sentences(data)
    texts = [phrase for example in labelled for phrase in phrases_of(example)]
    texts += [each.text for each in random.sample(labelled, _ENGLISH_SENTENCES)]
    for language in WORD_LISTS:
        texts += wordfreq.top_n_list(language, _ENGLISH_WORDS if language == "en" else _OTHER_WORDS)
    return [text for text in dict.fromkeys(texts) if len(text) <= _LONGEST and allowed(text)]


def translations(data: Path) -> dict[str, str]:
    """Sentences and aspects of course reviews, each with its English original."""
    english = parallel.split_of(data, "courses", "en", "train")
    pairs = {}
    for language in parallel.LANGUAGES:
        lines = list(zip(parallel.split_of(data, "courses", language, "train"), english, strict=True))
        for line, original in Random(language).sample(lines, _SENTENCES_PER_LANGUAGE):
            pairs[line.example.text] = original.example.text
        for line, original in lines:
            if line.categories == original.categories:
                both = zip(line.example.triplets, original.example.triplets, strict=True)
                pairs |= {
                    one.aspect.text.lower(): other.aspect.text for one, other in both if one.aspect and other.aspect
                }
    return {text: original for text, original in pairs.items() if len(text) <= _LONGEST and allowed(original)}
