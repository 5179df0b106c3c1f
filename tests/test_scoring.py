from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import EXAMPLES, V2_LINES, opinex, written

from opinex.labels.public_formats import indexed_line
from opinex.scoring.counts import Counts
from opinex.scoring.scorer import score
from opinex.scoring.significance import paired_bootstrap
from opinex.scoring.threshold import best_threshold

TEXT = "very good food , very good wine list , slow staff"
GOLD = "([2], [0, 1], 'POS'), ([6, 7], [4, 5], 'POS'), ([10], [9], 'NEG')"


def example(labels):
    return indexed_line(f"{TEXT}####[{labels}]")


def scores(predicted, gold=GOLD):
    return score([example(gold)], [example(predicted).triplets])


def test_each_measure_counts_its_own_unit():
    measures = scores("([2], [0, 1], 'POS'), ([6], [4, 5], 'POS'), ([10], [9], 'NEU'), ([2], [9], 'NEG')").measures
    assert measures == {
        "triplet": Counts(1, 4, 3),
        "pair": Counts(2, 4, 3),
        "aspect": Counts(2, 3, 3),
        "opinion": Counts(3, 3, 3),
        "overlap": Counts(2, 4, 3),
        "complaints": Counts(0, 1, 1),
        "praise": Counts(2, 2, 2),
        "requests": Counts(0, 0, 0),
    }
    triplet = measures["triplet"]
    assert (triplet.precision, triplet.recall, triplet.f1) == pytest.approx((25, 100 / 3, 200 / 7))


def test_the_right_words_in_the_wrong_place_are_wrong():
    assert scores("([2], [4, 5], 'POS')").measures["triplet"].correct == 0


def test_repeats_count_once():
    assert scores(f"{GOLD}, {GOLD}", gold=f"{GOLD}, ([10], [9], 'NEG')").measures["triplet"] == Counts(3, 3, 3)


def test_an_implicit_aspect_matches_only_an_implicit_one():
    measures = scores(
        "([-1], [9], 'NEG'), ([-1], [0, 1], 'POS')", gold="([-1], [9], 'NEG'), ([2], [0, 1], 'POS')"
    ).measures
    assert (measures["triplet"].correct, measures["overlap"].correct, measures["aspect"]) == (1, 1, Counts(0, 0, 1))


def test_overlap_matches_one_to_one_and_as_many_as_it_can():
    assert scores("([2], [0], 'POS'), ([2], [1], 'POS')").measures["overlap"].correct == 1
    two = "([2], [0], 'POS'), ([2], [4], 'POS')"
    assert scores("([2], [0, 4], 'POS'), ([2], [0, 1], 'POS')", gold=two).measures["overlap"].correct == 2


def test_breakdowns():
    breakdowns = score(EXAMPLES, [EXAMPLES[0].triplets, EXAMPLES[1].triplets, (), (), EXAMPLES[1].triplets]).breakdowns
    assert breakdowns["aspects_per_text"] == {
        "multi": Counts(2, 2, 4),
        "single": Counts(1, 1, 3),
        "none": Counts(0, 1, 0),
    }
    assert breakdowns["triplets_per_text"] == {"2": Counts(2, 2, 6), "1": Counts(1, 1, 1), "0": Counts(0, 1, 0)}
    assert breakdowns["aspect_length"]["1"] == Counts(2, 2, 5)


labels_of_text = st.lists(st.tuples(st.integers(-1, 10), st.integers(0, 10), st.sampled_from(["POS", "NEG"]))).map(
    lambda triplets: ", ".join(f"([{a}], [{o}], '{s}')" for a, o, s in triplets)
)


@given(labels_of_text, labels_of_text)
def test_swapping_the_sides_swaps_precision_and_recall_and_groups_add_up(one, other):
    forward, backward = scores(one, other), scores(other, one)
    assert all(forward.measures[name].precision == counts.recall for name, counts in backward.measures.items())
    assert sum(forward.breakdowns["opinion_length"].values(), Counts()) == forward.measures["opinion"]


def test_the_threshold_separates_right_from_wrong():
    right, wrong = example(GOLD).triplets, example("([2], [9], 'NEG')").triplets
    predicted = [*(replace(t, confidence=0.32) for t in right), *(replace(t, confidence=0.27) for t in wrong)]
    assert best_threshold([example(GOLD)], [predicted]) == (0.3, 100)


def test_the_bootstrap_tells_a_real_lead_from_luck():
    examples = EXAMPLES[:4] * 25
    perfect = [each.triplets for each in examples]
    real = paired_bootstrap(examples, perfect, [() if n % 3 else t for n, t in enumerate(perfect)], 500)
    luck = paired_bootstrap(examples, [(), *perfect[1:]], [perfect[0], (), *perfect[2:]], 500)
    assert (real.p_value < 0.01, real.low > 0) == (True, True)
    assert (luck.p_value > 0.3, luck.low < 0 < luck.high) == (True, True)


def test_evaluate_scores_a_file_and_compares_two(labels, tmp_path):
    worse = written(tmp_path / "worse.txt", "\n".join([EXAMPLES[0].text + "####[]", *V2_LINES[1:]]))
    result = opinex("evaluate", labels, "--predictions", worse, "--against", labels, "--json").json
    assert (result["triplet"]["precision"], result["triplet"]["recall"]) == (100, 500 / 7)
    assert result["against"]["difference"] == pytest.approx(-100 / 6)
    assert "83.33" in opinex("evaluate", labels, "--predictions", worse).out


def test_evaluate_gives_the_same_for_a_model_and_for_its_records(labels, tmp_path):
    texts = written(tmp_path / "texts.txt", "\n".join(each.text for each in EXAMPLES))
    opinex("extract", texts, "--style", "word", "-o", tmp_path / "found.jsonl")
    from_file = opinex("evaluate", labels, "--predictions", tmp_path / "found.jsonl", "--json").json
    from_model = opinex("evaluate", labels, "--json").json
    assert from_file["triplet"] == from_model["triplet"]
    assert from_model["triplet"]["correct"] >= 3
    assert "style:word|words:given" in from_model["signature"]


@pytest.mark.parametrize(
    ("lines", "message"), [(V2_LINES[1:], "has 4 texts and the gold has 5"), (V2_LINES[::-1], "text 1")]
)
def test_predictions_of_other_texts_are_refused(lines, message, labels, tmp_path):
    assert message in opinex("evaluate", labels, "--predictions", written(tmp_path / "p", "\n".join(lines))).error
