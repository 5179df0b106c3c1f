"""Each text goes to the model for its language. All texts here are invented."""

import json
import pickle
import subprocess
import sys

import pytest
from support import opinex as command
from support import written

import opinex
from opinex import OpinexError, Span, Triplet
from opinex.bundle import BUNDLED, MULTILINGUAL
from opinex.extractor import engine_of
from opinex.files.tables import Reading, open_table
from opinex.labels.reading import read_labelled
from opinex.results.saved import saved_records
from opinex.text.language import COVERED, language_of, verdict_on
from opinex.types import Example

ENGLISH, MULTI = BUNDLED.name, MULTILINGUAL.name
RUDE, GERMAN, CHINESE = "The waiter was rude.", "Das Zimmer war sehr schmutzig.", "服务员态度很差。"
FINNISH = "Huone oli erittäin likainen ja henkilökunta oli töykeää."
MIXED = [RUDE, GERMAN, FINNISH, "", CHINESE, "Meh"]
ROUTES = [("en", ENGLISH), ("de", MULTI), ("fi", "none"), (None, ENGLISH), ("zh", MULTI), (None, ENGLISH)]


def routes(results):
    return [(each.language, each.model) for each in results]


@pytest.mark.parametrize(
    "text",
    [
        *("Rude staff", "Meh", "Overpriced", "n/a", "", "5/5 👍", "GREAT!!!", "sooooooo goooood", "Great café 😍"),
        *("The 5 μm filter is fine ¯\\_(ツ)_/¯", "We flew from Los Angeles to Las Vegas and the seat was fine."),
        "@kundenservice_de still waiting https://example.com/sehr-schlechte-lieferung",
    ],
)
def test_english_stays_with_the_english_model(text):
    assert verdict_on(text) in [(None, True), ("en", True)]


@pytest.mark.parametrize(
    "text", ["Pésimo servicio.", "Sehr gut", "很好", "Das war gut", "Отлично", "अच्छा", "جيد", "The 拉面 was delicious."]
)
def test_short_and_mixed_texts_go_to_the_multilingual_model(text):
    found, english_will_do = verdict_on(text)
    assert not english_will_do
    assert found is None or found in COVERED


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Soba je bila prljava, a osoblje veoma neljubazno i nije htelo da pomogne.", "hr"),
        ("Bilik ini sangat kotor dan kakitangan tidak mesra kerana mereka sibuk.", "id"),
        ("Eg tykkjer ikkje at rommet var reint, og frukosten var mykje dårlegare enn venta.", "no"),
        ("呢間餐廳啲嘢好難食，我唔會再嚟喇。", "zh"),
        ("الأكل وحش أوي ومش هروح المطعم ده تاني", "ar"),
        ("ＤＡＳ ＺＩＭＭＥＲ ＷＡＲ ＳＥＨＲ ＳＣＨＭＵＴＺＩＧ", "de"),
        ("Το δωμάτιο ήταν πολύ βρώμικο.", "el"),
        (FINNISH, "fi"),
    ],
)
def test_a_near_relative_counts_as_covered_and_another_language_is_named(text, expected):
    assert language_of(text) == expected


def test_plain_english_loads_neither_the_identifier_nor_the_second_model():
    program = (
        f"import sys, opinex; opinex.load(threads=1).extract({RUDE!r}); from opinex.runtime import routing;"
        "print('py3langid' in sys.modules, routing._multilingual.cache_info().currsize, 'opinex.topics' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False 0 False\n"


def test_a_result_depends_on_neither_its_neighbours_nor_the_threads(extractor):
    texts = [*MIXED, " ".join([GERMAN] * 9), RUDE]
    together, alone = extractor.extract_many(texts), list(opinex.load(threads=1).stream(iter(texts)))
    assert routes(together)[:6] == ROUTES
    assert [each.unread for each in together] == [text == FINNISH for text in texts]
    assert [bool(each) for each in together[:5]] == [True, True, False, False, True]
    assert (together, routes(together)) == (alone, routes(alone))


def test_a_pipe_is_answered_text_by_text_in_any_language():
    taken = []
    for count, _ in enumerate(opinex.load(threads=1).stream(taken.append(text) or text for text in MIXED), 1):
        assert len(taken) == count


def test_an_unread_row_is_marked_and_counted_and_is_no_error():
    outcome = command("extract", "--threads", 1, stdin=f"{RUDE}\n{FINNISH}\n".encode())
    read, unread = outcome.records
    assert (read["language"], "unread" in read) == ("en", False)
    assert unread.items() >= {"language": "fi", "unread": True, "triplets": [], "model": "none"}.items()
    assert "Left 1 row unread, in languages that no bundled model is made for (fi; the first is row 2)" in outcome.err


def test_a_named_model_reads_every_row_and_warns():
    outcome = command("extract", "--model", BUNDLED, "--text", GERMAN, "--text", FINNISH)
    assert [(each["model"], "unread" in each) for each in outcome.records] == [(ENGLISH, False)] * 2
    assert "not made for the language of 2 rows (de, fi; the first is row 1)" in outcome.err
    outcome = command("extract", "--model", "multilingual", "--text", RUDE, "--text", FINNISH)
    assert [each["model"] for each in outcome.records] == [MULTI] * 2
    assert "1 row (fi; the first is row 2)" in outcome.err
    assert not command("extract", "--model", "multilingual", "--language", "fi", "--text", FINNISH).err


def test_default_is_the_same_as_no_model():
    assert routes(opinex.load("default", threads=1).extract_many(MIXED)) == ROUTES


def test_a_given_language_is_that_of_every_text():
    assert routes(opinex.load(language="pt-BR").extract_many([RUDE, FINNISH])) == [("pt", MULTI)] * 2
    assert routes(opinex.load(language="EN").extract_many([GERMAN])) == [("en", ENGLISH)]
    assert "--language takes one of ar, ca" in command("extract", "--text", "a", "--language", "German").error
    assert "add --model multilingual" in command("extract", "--text", "a", "--language", "fi").error


def test_any_language_reads_the_rest_and_leaves_the_extractor_as_it_was(extractor):
    assert routes(engine_of(extractor, any_language=True).results([Example(FINNISH)])) == [("fi", MULTI)]
    assert extractor.extract(FINNISH).unread


def test_a_style_concerns_the_english_model_only(extractor):
    assert opinex.load(style="phrase").extract(GERMAN) == extractor.extract(GERMAN)


@pytest.mark.parametrize("model", [None, "multilingual"])
def test_bundled_models_are_pickled_by_their_manifests(model):
    extractor = opinex.load(model, threads=1)
    found, pickled = extractor.extract(GERMAN), pickle.dumps(extractor)
    assert len(pickled) < 20_000
    assert pickle.loads(pickled).extract(GERMAN) == found
    assert routes([pickle.loads(pickle.dumps(found))]) == [("de", MULTI)]


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "xlsx", "parquet"])
def test_languages_and_topics_are_read_back_beside_an_exports_own(suffix, extractor, tmp_path):
    topics = written(tmp_path / "topics.csv", "topic,subtopic,aspect\nStaff,Waiters,waiter\nRooms,,Zimmer\n")
    rows = [{"review": text, "language": "mine", "topic": "mine"} for text in MIXED]
    tally = opinex.extract_file(rows, tmp_path / f"out.{suffix}", column="review", model=extractor, topics=topics)
    assert (tally.not_english, tally.first_not_english, tally.unread, tally.other_languages) == (1, 3, 1, ["fi"])
    with open_table(tmp_path / f"out.{suffix}", Reading()) as table:
        if table.columns:
            assert table.columns[-4:] == ["request", "opinex_language", "opinex_topic", "subtopic"]
        records = list(saved_records(table)[1].records)
    assert records == list(opinex.extract_records(rows, column="review", model=extractor, topics=topics))
    assert routes(records) == ROUTES
    assert [(each.topic, each.subtopic) for each in records[0].triplets] == [("Staff", "Waiters")]


def test_a_topic_file_is_never_replaced_and_an_empty_one_is_pointed_out(tmp_path):
    topics = written(tmp_path / "topics.csv", "topic,aspect\n")
    assert "would overwrite" in command("extract", "--text", RUDE, "--topics", topics, "-o", topics).error
    assert "has no topics" in command("extract", "--text", RUDE, "--topics", topics).err


def test_topics_do_not_hold_back_a_pipe(tmp_path):
    from opinex.results.topic_placer import TopicPlacer

    placer, taken = TopicPlacer(written(tmp_path / "topics.csv", "topic,aspect\nStaff,waiter\n"), 1), []
    record = opinex.Record(1, RUDE, triplets=(Triplet(Span("waiter", 4, 10), Span("rude", 15, 19), "negative"),))
    first = next(placer.placed((taken.append(1) or record for _ in range(3)), source_may_wait=True))
    assert (len(taken), first.triplets[0].to_dict()["topic"]) == (1, "Staff")


def test_a_run_resumes_only_with_the_same_language_and_topics(tmp_path):
    def stop(rows, _):
        if rows == 3:
            raise KeyboardInterrupt

    topics, output = written(tmp_path / "topics.csv", "topic,aspect\nStaff,waiter\n"), tmp_path / "out.jsonl"
    other = written(tmp_path / "other.csv", "topic,aspect\nPeople,waiter\n")
    with pytest.raises(KeyboardInterrupt):
        opinex.extract_file(MIXED, output, topics=topics, threads=1, progress=stop)
    for changed in ({"topics": other}, {"topics": topics, "language": "de"}):
        with pytest.raises(OpinexError, match="other options"):
            opinex.extract_file(MIXED, output, threads=1, resume=True, **changed)
    assert opinex.extract_file(MIXED, output, topics=topics, threads=1, resume=True).unread == 1
    assert [(each["language"], each["model"]) for each in map(json.loads, output.read_bytes().splitlines())] == ROUTES


def test_evaluate_routes_labels_and_names_both_models(extractor, tmp_path, caplog, monkeypatch):
    monkeypatch.setattr("logging.Logger.callHandlers", lambda _, record: caplog.handler.handle(record))
    sheet = f"Text,Aspect,Opinion,Sentiment\n{RUDE},waiter,rude,negative\n{CHINESE},态度,很差,negative\n"
    gold = written(tmp_path / "gold.csv", f"{sheet}{FINNISH},Huone,likainen,negative\n")
    evaluation = opinex.evaluate(gold, model=extractor)
    assert f"model:{ENGLISH}+{MULTI}|" in evaluation.signature
    assert (evaluation.complaints.correct, evaluation.complaints.gold) == (2, 3)
    assert caplog.messages == ["No loaded model is made for the language of 1 text (fi). Their labels count as missed."]


def test_suggest_offers_the_sentences_of_every_covered_language(extractor, tmp_path):
    hindi, thai = "खाना बहुत खराब था।", "ห้องพักสกปรกมากและพนักงานไม่สุภาพ"
    texts = [RUDE, f"{CHINESE}房间非常干净！", f"{hindi} कमरा साफ़ था।", thai, FINNISH]
    tally = opinex.suggest_labels(texts, tmp_path / "sheet.csv", model=extractor)
    offered = {each.text for each in read_labelled(tmp_path / "sheet.csv")}
    assert offered == {RUDE, CHINESE, "房间非常干净！", hindi, "कमरा साफ़ था।", thai}
    assert tally.unread == 1


def test_the_server_says_each_texts_language(server):
    answer = server.extract(*MIXED).json()
    assert answer["model"] == ENGLISH
    found = [(each["language"], each.get("unread", False)) for each in answer["results"]]
    assert found == [(code, model == "none") for code, model in ROUTES]
    assert answer["results"][1]["triplets"]


def test_the_integrations_say_each_texts_language(extractor):
    import pandas
    import spacy

    from opinex.integrations.pandas import extract_frame
    from opinex.integrations.ray import AddTriplets
    from opinex.integrations.spacy import Component

    columns = {"review": [GERMAN, FINNISH], "language": ["mine", "mine"]}
    with pytest.warns(UserWarning, match="1 text unread"):
        frame = extract_frame(pandas.DataFrame(columns), "review", extractor)
    assert frame.opinex_language.groupby(level=0).first().tolist() == ["de", "fi"]
    assert AddTriplets("review", extractor)(columns)["opinex_language"].to_pylist() == ["de", "fi"]
    docs = Component(extractor).pipe(map(spacy.blank("xx"), columns["review"]))
    assert [(doc._.opinex_language, doc._.opinex_unread) for doc in docs] == [("de", False), ("fi", True)]
