import json
from dataclasses import replace

import pytest
from support import DATA, EXAMPLES, OVERFITTING, V2_LINES, needs_shared, written

from opinex.experiments import catalogue
from opinex.experiments.authors_protocol import authors_counts, best_on_test
from opinex.experiments.runner import Runner
from opinex.labels.datasets import read_split
from opinex.labels.public_formats import indexed_line
from opinex.scoring.counts import Counts


def test_the_right_words_count_in_any_place_case_and_confidence():
    text = "Good soup , good Soup , bad tea####"
    gold = indexed_line(text + "[([1], [0], 'POS'), ([7], [6], 'NEG')]")
    guessed = indexed_line(text + "[([4], [3], 'POS'), ([4], [0], 'POS'), ([7], [6], 'NEU')]").triplets
    assert authors_counts([gold], [[replace(each, confidence=0.01) for each in guessed]]) == Counts(1, 2, 2)


def test_a_sentence_goes_with_its_predictions_if_one_opinion_has_two_sentiments():
    dropped = indexed_line("Cold soup and beer####[([1], [0], 'NEG'), ([3], [0], 'POS')]")
    kept = indexed_line("cold soup and cold beer####[([1], [0], 'NEG'), ([4], [3], 'POS')]")
    assert authors_counts([dropped, kept], [dropped.triplets, kept.triplets[:1]]) == Counts(1, 1, 2)


@needs_shared
@pytest.mark.parametrize(("dataset", "gold"), list(zip(catalogue.V2, (972, 521, 485, 514), strict=True)))
def test_the_gold_counts_are_those_behind_the_published_figures(dataset, gold):
    test = read_split(DATA, dataset, "test")
    assert authors_counts(test, [example.triplets for example in test]) == Counts(gold, gold, gold)


def test_the_best_of_the_observed_epochs_is_reported():
    history = [{"epoch": 1, "dev_f1": 90}]
    assert best_on_test(history) == {}
    history += [{"epoch": epoch, "dev_f1": epoch, "authors_protocol": {"f1": f1}} for epoch, f1 in ((2, 60), (3, 50))]
    assert best_on_test(history) == {"authors_protocol": {"epoch": 2, "epochs_scored": 2, "f1": 60}}


def test_the_test_set_decides_the_authors_figure_and_nothing_else(tiny_bert, tmp_path):
    settings = {**OVERFITTING, "arch": "sbn", "encoder": tiny_bert, "epochs": 30, "score_from_epoch": 28}
    plan = catalogue.plan_of("sbn-v2", "short")
    run = replace(plan.runs()[0], dataset="aste-v2/14res", settings=settings, decodings={})

    def record_with(name, test_lines):
        folder = tmp_path / name
        (folder / run.dataset).mkdir(parents=True)
        for split, lines in {"train": V2_LINES, "dev": V2_LINES, "test": test_lines}.items():
            written(folder / run.dataset / f"{split}_triplets.txt", "\n".join(lines))
        record = Runner(folder, folder, folder, {"threads": 1})._run(plan, run)
        return record, json.loads((folder / str(run) / "manifest.json").read_text())["checksums"]

    same, same_files = record_with("same", V2_LINES)
    other, other_files = record_with("other", [f"{EXAMPLES[0].text}####[([0], [9], 'NEU')]"])
    assert same["authors_protocol"].keys() == {"epoch", "epochs_scored", "precision", "recall", "f1"}
    assert same["authors_protocol"]["epochs_scored"] == 3
    assert same["authors_protocol"]["f1"] > other["authors_protocol"]["f1"] == 0
    assert all(same[key] == other[key] for key in ("best_epoch", "thresholds", "dev_f1"))
    assert same_files == other_files
