"""The fast English model, wherever a model is loaded. All texts here are invented."""

import json
import pickle

import msgspec
import pandas as pd
import pytest
import spacy
from support import jsonl, written
from support import opinex as command

import opinex
from opinex import OpinexError
from opinex.bundle import BUNDLED, FAST, MULTILINGUAL, TOKENIZER, model_folder, read_manifest
from opinex.integrations.pandas import extract_frame
from opinex.runtime.engine import Engine
from opinex.runtime.pickling import bundled_folder
from opinex.training import TrainingSettings, train

RUDE, GERMAN = "The waiter was rude.", "Das Zimmer war sehr schmutzig."
FINNISH = "Huone oli erittäin likainen ja henkilökunta oli töykeää."
MIXED, MODELS = [RUDE, GERMAN, FINNISH], [FAST.name, MULTILINGUAL.name, "none"]
ONE_THREAD = ("--threads", 1)


@pytest.fixture(scope="module")
def fast():
    return opinex.load(fast=True, threads=1)


@pytest.fixture
def reviews(tmp_path):
    return written(tmp_path / "reviews.csv", "\n".join(["review", *MIXED]))


@pytest.fixture
def gold(tmp_path):
    return written(tmp_path / "gold.csv", f"Text,Aspect,Opinion,Sentiment\n{RUDE},waiter,rude,negative\n")


def test_it_reads_english_and_leaves_other_languages_as_they_were(fast, extractor):
    results = fast.extract_many(MIXED)
    assert (fast.name, [each.model for each in results]) == (FAST.name, MODELS)
    assert [(each.aspect.text, each.sentiment) for each in results[0]] == [("waiter", "negative")]
    assert results[1] == extractor.extract(GERMAN)


@pytest.mark.parametrize("style", read_manifest(BUNDLED).options["styles"])
def test_it_has_every_style(style):
    (record,) = command("extract", "--text", RUDE, "--fast", "--style", style, *ONE_THREAD).records
    assert (record["model"], record["triplets"][0]["opinion"]["text"]) == (FAST.name, "rude")


def test_it_goes_with_neither_a_named_model_nor_a_loaded_one(fast, tmp_path):
    for arguments in (["extract", "--text", RUDE], ["serve", "--port", 0]):
        error = command(*arguments, "--fast", "--model", "multilingual").error
        assert error == "error: --fast and --model both choose the model. Give only one of them."
    with pytest.raises(OpinexError, match="Give `fast=True` to `load`"):
        opinex.extract_file([RUDE], tmp_path / "found.jsonl", model=fast, fast=True)
    with pytest.raises(OpinexError, match="Give `fast=True` to `load`"):
        extract_frame(pd.DataFrame({"review": [RUDE]}), "review", fast, fast=True)
    assert opinex.load("default", fast=True).name == FAST.name


def test_named_as_the_model_it_reads_every_text_unless_a_folder_has_its_name(tmp_path, monkeypatch):
    assert {each.model for each in opinex.load("fast", threads=1).extract_many(MIXED)} == {FAST.name}
    monkeypatch.chdir(tmp_path)
    (tmp_path / "fast").mkdir()
    assert model_folder("fast").absolute() == tmp_path / "fast"


def test_a_pickle_holds_only_its_manifest(fast):
    carried = pickle.dumps(fast)
    assert len(carried) < 10_000
    assert [each.model for each in pickle.loads(carried).extract_many(MIXED)] == MODELS


@pytest.mark.parametrize("change", [{"name": "en-fast-0"}, {"threshold": 0.999}])
def test_a_pickle_of_another_versions_model_is_refused(change):
    with pytest.raises(OpinexError, match="Install the same version"):
        bundled_folder(msgspec.structs.replace(read_manifest(FAST), **change))


@pytest.mark.parametrize("began_fast", [True, False])
def test_a_run_resumes_only_with_the_model_that_began_it(began_fast, reviews, tmp_path):
    def stop(*_):
        raise KeyboardInterrupt

    output = tmp_path / "found.jsonl"
    with pytest.raises(KeyboardInterrupt):
        opinex.extract_file(reviews, output, fast=began_fast, threads=1, progress=stop)
    resuming = ("extract", reviews, "-o", output, "--resume", *ONE_THREAD)
    same, other = (["--fast"], []) if began_fast else ([], ["--fast"])
    assert "--fast changes the model" in command(*resuming, *other).error
    assert "Resuming" in command(*resuming, *same).err
    assert [each["model"] for each in jsonl(output)] == [FAST.name if began_fast else BUNDLED.name, *MODELS[1:]]


@pytest.mark.parametrize("name", ["found.jsonl", "found.csv"])
def test_its_saved_results_give_the_report_that_it_gives(name, reviews, tmp_path):
    saved, page = tmp_path / name, tmp_path / "report.html"
    reporting = ("report", "-o", page, "--summary", "-", *ONE_THREAD)
    assert command("extract", reviews, "-o", saved, "--fast", *ONE_THREAD).code == 0
    direct, later = command(*reporting, reviews, "--fast").json, command(*reporting, saved).json
    assert direct["model"] == later["model"] == FAST.name
    assert direct["topics"] == later["topics"] != []
    assert direct["not_english"] == later["not_english"] == 1
    # The figures that the page quotes are the default model's.
    assert "The model misses some complaints" in page.read_text(encoding="utf-8")
    assert "already holds a model's results. Leave out --model, --fast," in command(*reporting, saved, "--fast").error


def test_evaluate_scores_it_but_not_beside_predictions(gold):
    scores = command("evaluate", gold, "--fast", "--json", *ONE_THREAD).json
    assert f"|model:{FAST.name}|" in scores["signature"]
    assert "Leave out --model, --fast," in command("evaluate", gold, "--predictions", gold, "--fast").error


def test_suggest_takes_its_guesses(reviews, tmp_path):
    tasks = tmp_path / "tasks.json"
    assert command("suggest", reviews, "-o", tasks, "--fast", *ONE_THREAD).code == 0
    assert {task["predictions"][0]["model_version"] for task in json.loads(tasks.read_bytes())} == set(MODELS[:2])


def test_pandas_and_a_saved_spacy_pipeline_use_it(tmp_path, monkeypatch):
    def results(engine, *arguments, **options):
        used.append(engine.name)
        return real(engine, *arguments, **options)

    used, real = [], Engine.results
    monkeypatch.setattr(Engine, "results", results)
    assert extract_frame(pd.DataFrame({"review": [RUDE]}), "review", fast=True).aspect.tolist() == ["waiter"]
    nlp = spacy.blank("en")
    nlp.add_pipe("opinex", config={"fast": True, "threads": 1})
    nlp.to_disk(tmp_path)
    assert spacy.load(tmp_path)(RUDE)._.triplets[0].aspect.text == "waiter"
    assert used == [FAST.name] * 2


def test_a_model_tuned_from_it_holds_all_that_it_needs(gold, tmp_path):
    settings = TrainingSettings(epochs=1, more={"threads": 1, "precision": "fp32", "tune_thresholds": False})
    folder = train(gold, tmp_path / "mine", dev=gold, start_from="fast", settings=settings).folder
    manifest = read_manifest(folder)
    assert manifest.shared == []
    assert all((folder / name).is_file() for name in [TOKENIZER, *manifest.checksums])
    assert "negative" in [each.sentiment for each in opinex.load(folder, threads=1).extract(RUDE)]
