"""The counts in both papers' dataset tables. Like the papers, it counts a repeated triplet each time."""

from collections.abc import Sequence

from opinex.text.plain_words import plain_words
from opinex.text.segments import words_under
from opinex.types import SENTIMENTS, Example, Span


def dataset_stats(examples: Sequence[Example]) -> dict[str, int]:
    triplets = [triplet for example in examples for triplet in example.triplets]
    multi_aspect = [example for example in examples if len({triplet.aspect for triplet in example.triplets}) > 1]
    single_word = sum(map(_single_word_triplets, examples))
    return {
        "texts": len(examples),
        "triplets": len(triplets),
        **{sentiment: sum(triplet.sentiment == sentiment for triplet in triplets) for sentiment in SENTIMENTS},
        "single_word": single_word,
        "multi_word": len(triplets) - single_word,
        "multi_aspect_texts": len(multi_aspect),
        "multi_aspect_triplets": sum(len(example.triplets) for example in multi_aspect),
        "implicit_aspects": sum(triplet.aspect is None for triplet in triplets),
        "texts_without_triplets": sum(not example.triplets for example in examples),
        "requests": sum(triplet.request for triplet in triplets),
    }


def _single_word_triplets(example: Example) -> int:
    words = plain_words(example)

    def is_one_word(span: Span | None) -> bool:
        first, last = (span and words_under(span, words)) or (0, 0)
        return first == last

    return sum(is_one_word(triplet.aspect) and is_one_word(triplet.opinion) for triplet in example.triplets)
