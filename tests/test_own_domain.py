import logging
import re
import shlex

from support import ROOT, V2_LINES, examples_in, opinex, set_flags, written

from opinex.bundle import BUNDLED, Bundle
from opinex.evaluation.mistakes import mistakes
from opinex.labels.public_formats import indexed_line
from opinex.labels.reading import read_labelled
from opinex.labels.selection import most_informative, sentence_pool
from opinex.training.job import Job


def test_the_tutorial_runs(beside_examples, tmp_path):
    printed = ""
    for language, block in examples_in("own-domain.md"):
        if language == "python":
            exec(block, {})
        for line in block.splitlines() if language == "sh" else re.findall(r"^\$ (.*)", block, re.M):
            outcome = opinex(*shlex.split(line)[1:])
            assert outcome.code == 0, outcome.err
            printed += outcome.out
    # The labels are the model's own guesses, which it cannot better.
    assert "Before tuning it was 100.00. Dev has only" in printed
    assert "did not help" not in printed
    assert ",pillows,wonderfully soft,positive," in (tmp_path / "triplets.csv").read_text(encoding="utf-8")
    assert all((tmp_path / name).stat().st_size for name in ("errors.html", "tasks.json", "tasks.xml"))


def test_tuning_that_helps_is_not_called_a_failure(trained, tmp_path):
    relabelled = written(tmp_path / "a.txt", "\n".join(V2_LINES).replace("'NEG'", "'NEU'"))
    faster = set_flags({"encoder_rate": 3e-3, "head_rate": 3e-3, "precision": "fp32"})
    outcome = opinex(
        "train",
        relabelled,
        "--dev",
        relabelled,
        "--from",
        trained("span-pair"),
        "-o",
        tmp_path / "m",
        "--epochs",
        30,
        *faster,
    )
    assert "F1 on dev is 100.00. Before tuning it was 71.43. Dev has only 7 triplets" in outcome.out


def test_a_tuned_model_answers_in_its_labels_style_and_a_small_hold_out_chooses_nothing():
    examples = [indexed_line(f"Good soup {number}####[([1], [0], 'POS')]") for number in range(30)]
    train, dev, settings = Job(examples, None, {}, start=Bundle.open(BUNDLED)).setup("mine")
    assert (len(train), len(dev), set(train) & set(dev)) == (27, 3, set())
    assert settings.options.styles == ("word", "finding", "phrase", "term")
    assert not settings.trainer.tune_thresholds


def test_a_second_round_on_the_same_file_warns_that_its_scores_are_flattered(caplog, monkeypatch):
    start = Bundle.open(BUNDLED)
    examples = [indexed_line(f"Good soup {number}####[([1], [0], 'POS')]") for number in range(30)]
    monkeypatch.setattr(logging.getLogger("opinex"), "handlers", [caplog.handler])
    Job(examples, None, {}, ["new.csv"], start=start).setup("mine")
    assert "too high" not in caplog.text
    Job(examples, None, {}, start.manifest.training_data[:1], start=start).setup("mine")
    assert "too high" in caplog.text


def test_suggestions_are_uncertain_and_unlike_each_other():
    sentences = ["the bed was odd", "the bed was odd indeed", "parking took ages", "lovely view"]
    assert most_informative(sentences, [1.0, 0.9, 0.6, 0.0], 3) == [0, 2, 1]


def test_the_pool_is_capped_and_samples_the_whole_file():
    texts = [(row, f"Room {row} was fine.") for row in range(200)]
    pool = sentence_pool(texts, 20)
    assert len(pool) == 20
    assert pool == sentence_pool(reversed(texts), 20)
    assert min(pool.values()) < 50 < 150 < max(pool.values())


def test_suggest_skips_what_is_labelled_and_never_replaces_labels(tmp_path):
    export, first, second = ROOT / "examples/invented-reviews.csv", tmp_path / "first.csv", tmp_path / "second.csv"
    opinex("suggest", export, "-n", 3, "-o", first)
    opinex("suggest", export, "-o", second, "--skip", first)
    assert [len(read_labelled(path)) for path in (first, second)] == [3, 5]
    assert "may hold your labels" in opinex("suggest", export, "-o", first).error


def test_mistakes_are_sorted_into_kinds(tmp_path):
    text = " ".join("<b>" if n == 0 else f"w{n}" for n in range(16))
    gold = f"{text}####[([0], [1], 'POS'), ([2], [3], 'POS'), ([4], [5], 'POS'), ([6], [7], 'POS'), ([8], [9], 'POS')]"
    guess = (
        f"{text}####[([0], [1], 'NEG'), ([2], [3, 4], 'POS'), ([-1], [5], 'POS'), "
        "([8], [9], 'POS'), ([12], [13], 'POS'), ([2], [9], 'POS')]"
    )
    found = mistakes(indexed_line(gold).triplets, indexed_line(guess).triplets)
    assert [(each.kind, (each.gold or each.predicted).opinion.text) for each in found] == [
        ("wrong sentiment", "w1"),
        ("wrong boundary", "w3"),
        ("wrong pairing", "w5"),
        ("wrong pairing", "w9"),
        ("spurious", "w13"),
        ("missed", "w7"),
    ]
    files = [written(tmp_path / name, line) for name, line in (("gold", gold), ("guess", guess))]
    opinex("evaluate", files[0], "--predictions", files[1], "--errors", tmp_path / "e.html")
    page = (tmp_path / "e.html").read_text(encoding="utf-8")
    assert "Wrong pairing: 2" in page
    assert '<mark class="aspect">&lt;b&gt;</mark>' in page
