import json

import pytest
from label_studio_sdk.label_interface import LabelInterface
from support import found, opinex, result_record, saved_results, written

from opinex.labels.reading import read_labelled

RECORD = result_record(
    "😍 Great soup and wine. Too dear.",
    ("soup", "Great", "positive"),
    ("wine", "Great", "positive"),
    (None, "Too dear", "negative"),
)


@pytest.fixture
def task(tmp_path):
    assert (
        opinex("data", "convert", saved_results(tmp_path / "found.jsonl", [RECORD]), "-o", tmp_path / "tasks.json").code
        == 0
    )
    (only,) = json.loads((tmp_path / "tasks.json").read_text())
    return only


def exported(tmp_path, task, *annotations_of_tasks):
    return written(
        tmp_path / "export.json", json.dumps([{"id": 1, **task, "annotations": each} for each in annotations_of_tasks])
    )


def test_label_studios_sdk_accepts_the_configuration_and_the_tasks(task, tmp_path):
    interface = LabelInterface((tmp_path / "tasks.xml").read_text())
    interface.validate()
    (prediction,) = task["predictions"]
    # The SDK's validate_task fails on any task with predictions, so those are checked apart.
    assert interface.validate_task({"data": task["data"]})
    assert interface.validate_prediction(prediction)
    prediction["result"][0]["value"]["labels"] = ["Other"]
    assert not interface.validate_prediction(prediction)


def test_an_annotation_that_the_sdk_builds_is_read(task, tmp_path):
    control = LabelInterface((tmp_path / "tasks.xml").read_text()).get_control("label")
    aspect, opinion = control.label(["Aspect"], start=8, end=13), control.label(["Neutral"], start=2, end=7)
    opinion.add_relation(aspect)
    result = [aspect._dict(), opinion._dict(), *opinion._dict_relations()]
    assert found(read_labelled(exported(tmp_path, task, [{"result": result}]))[0].triplets) == {
        ("soup", "Great", "neutral")
    }


def test_accepted_predictions_come_back_and_unfinished_tasks_are_left_out(task, tmp_path):
    accepted, skipped = {"result": task["predictions"][0]["result"]}, {"result": [], "was_cancelled": True}
    path = exported(tmp_path, task, [accepted, skipped], [skipped], [])
    (example,) = read_labelled(path)
    assert found(example.triplets) == found(read_labelled(tmp_path / "found.jsonl")[0].triplets)
    assert "this task and 1 more are skipped or unfinished" in opinex("data", "check", path).out
    assert "has no finished task" in opinex("data", "check", tmp_path / "tasks.json").error


def test_a_sentiment_on_the_link_is_read_and_a_lone_aspect_is_named(task, tmp_path):
    opinion, aspect, *_, link, _ = task["predictions"][0]["result"]
    opinion["value"]["labels"] = ["Opinion"]
    reversed_link = {**link, "from_id": link["to_id"], "to_id": link["from_id"], "labels": ["NEG"]}
    path = exported(tmp_path, task, [{"result": [opinion, aspect, reversed_link]}])
    assert found(read_labelled(path)[0].triplets) == {("soup", "Great", "negative")}
    assert (
        "task 1: the aspect 'soup' is linked to no opinion"
        in opinex("data", "stats", exported(tmp_path, task, [{"result": [aspect]}])).error
    )


def test_notes_and_other_controls_are_passed_over(task, tmp_path):
    result = task["predictions"][0]["result"]
    others = [
        {"type": "textarea", "id": "note", "value": {"text": ["Not sure about the wine."]}},
        {"type": "textarea", "id": result[0]["id"], "value": {"start": 2, "end": 7, "text": ["Ironic?"]}},
        {"type": "choices", "id": "done", "value": {"choices": ["Checked"]}},
    ]
    (example,) = read_labelled(exported(tmp_path, task, [{"result": [*result, *others]}]))
    assert found(example.triplets) == found(read_labelled(tmp_path / "found.jsonl")[0].triplets)


def test_offsets_that_miss_the_marked_words_and_the_short_export_are_refused(task, tmp_path):
    opinion = task["predictions"][0]["result"][0]
    opinion["value"].update(start=3, end=8)
    assert "'Great' was marked" in opinex("data", "stats", exported(tmp_path, task, [{"result": [opinion]}])).error
    short = written(tmp_path / "min.json", json.dumps([{"text": "Fine.", "id": 1, "annotation_id": 1, "label": []}]))
    assert "JSON-MIN" in opinex("data", "stats", short).error
