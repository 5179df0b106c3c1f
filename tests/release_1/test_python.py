"""Release 1's Python names, used as its docs use them."""

import pickle
from importlib import import_module
from inspect import Parameter, signature
from operator import attrgetter
from pathlib import Path

import pytest

import opinex
from opinex import Span, Triplet

MODEL = Path(__file__).parent / "stored" / "folders" / "span-pair"
TEXT, IMPLICIT = "Battery life is really short.", "Way overpriced."
ASPECT = {"text": "Battery life", "start": 0, "end": 12}
OPINION = {"text": "really short", "start": 16, "end": 28}
EXPORTED = {
    "opinex": {"Extractor", "OpinexError", "Result", "Span", "Triplet", "load"},
    "opinex.training": {"TrainingResult", "TrainingSettings", "train"},
    "opinex.integrations.pandas": {"extract_frame"},
    "opinex.integrations.ray": {"AddTriplets"},
}
# Each lambda has release 1's signature. `...` is a default that is built anew for each call.
SIGNATURES = {
    "opinex:load": lambda model=None, *, threads=None, min_confidence=None, style=None: None,
    "opinex:Extractor": lambda model=None, *, threads=None, min_confidence=None, style=None: None,
    "opinex:Extractor.extract": lambda self, text: None,
    "opinex:Extractor.extract_many": lambda self, texts: None,
    "opinex:Extractor.stream": lambda self, texts: None,
    "opinex:Result": lambda triplets=(), text="": None,
    "opinex:Span": lambda text, start, end: None,
    "opinex:Triplet": lambda aspect, opinion, sentiment, confidence=1.0: None,
    "opinex:Triplet.to_dict": lambda self: None,
    "opinex.training:train": lambda files, output, *, dev=None, start_from=None, settings=None, resume=False: None,
    "opinex.training:TrainingSettings": (
        lambda *, arch=None, encoder=None, epochs=None, seed=None, device=None, more=...: None
    ),
    "opinex.training:TrainingResult": lambda *, folder, dev_f1, start_f1, dev_triplets: None,
    "opinex.integrations.pandas:extract_frame": lambda frame, column, extractor=None: None,
    "opinex.integrations.ray:AddTriplets": lambda column, extractor=None: None,
}


@pytest.fixture(scope="module")
def tiny():
    return opinex.load(MODEL, threads=1)


def assert_is_the_triplet(record):
    assert record["aspect"].items() >= ASPECT.items()
    assert record["opinion"].items() >= OPINION.items()
    assert (record["sentiment"], record["confidence"]) == ("negative", pytest.approx(0.98, abs=0.02))


@pytest.mark.parametrize("module", EXPORTED)
def test_a_module_still_exports_its_names(module):
    assert EXPORTED[module] <= set(import_module(module).__all__)


@pytest.mark.parametrize("name", SIGNATURES)
def test_every_earlier_call_still_fits(name):
    module, _, attribute = name.partition(":")
    today, earlier = signature(attrgetter(attribute)(import_module(module))), signature(SIGNATURES[name]).parameters
    for place, then in enumerate(earlier.values()):
        now = today.parameters[then.name]
        assert now.kind in (then.kind, Parameter.POSITIONAL_OR_KEYWORD), then.name
        assert then.kind == Parameter.KEYWORD_ONLY or list(today.parameters)[place] == then.name
        assert then.default in (Parameter.empty, ...) or now.default == then.default, then.name
    # Fails if anything has become required.
    today.bind(**{key: None for key, then in earlier.items() if then.default is Parameter.empty})


def test_triplets_are_values_that_can_be_built_by_position():
    triplet = Triplet(Span("soup", 6, 10), Span("Great", 0, 5), "positive", 0.5)
    assert (triplet.aspect.text, triplet.aspect.start, triplet.aspect.end) == ("soup", 6, 10)
    assert (triplet.opinion, triplet.sentiment, triplet.confidence) == (Span("Great", 0, 5), "positive", 0.5)
    assert {triplet} == {Triplet(triplet.aspect, triplet.opinion, "positive", 0.5)}
    assert Triplet(None, triplet.opinion, "positive").to_dict()["aspect"] is None


def test_an_extractor_gives_lists_that_hold_their_text(tiny):
    result = tiny.extract(TEXT)
    assert isinstance(result, opinex.Result)
    assert isinstance(result, list)
    assert (result.text, tiny.name) == (TEXT, "span-pair")
    assert "Battery life" in result._repr_html_()
    (triplet,) = result
    assert isinstance(triplet, Triplet)
    assert_is_the_triplet(triplet.to_dict())
    assert tiny.extract_many([TEXT, ""]) == [result, []]
    assert next(tiny.stream(text for text in [TEXT])) == result
    assert opinex.Extractor(str(MODEL), threads=1, min_confidence=1).extract(TEXT) == []


def test_bad_input_raises_the_same_errors(tiny, tmp_path):
    for text in (None, 5, b"Great sound."):
        with pytest.raises(TypeError):
            tiny.extract(text)
        with pytest.raises(TypeError):
            tiny.extract_many([text])
    for method in (tiny.extract_many, tiny.stream):
        with pytest.raises(TypeError):
            method(TEXT)
    for wrong in ({"model": tmp_path / "absent"}, {"threads": 0}, {"min_confidence": 2}, {"style": "absent"}):
        with pytest.raises(opinex.OpinexError):
            opinex.load(**{"model": MODEL, **wrong})


@pytest.mark.parametrize("model", [None, MODEL], ids=["bundled", "folder"])
def test_an_extractor_can_be_pickled(model):
    extractor = opinex.load(model, threads=1, style="word")
    assert pickle.loads(pickle.dumps(extractor)).extract(TEXT) == extractor.extract(TEXT)


def test_a_frame_keeps_its_columns_and_index(tiny):
    import pandas

    from opinex.integrations.pandas import extract_frame

    frame = extract_frame(pandas.DataFrame({"review": [TEXT, None]}, index=["a", "b"]), "review", tiny)
    columns = "aspect opinion sentiment confidence aspect_start aspect_end opinion_start opinion_end".split()
    assert (list(frame.columns[:8]), list(frame.index)) == (columns, ["a", "b"])
    confidence = pytest.approx(0.98, abs=0.02)
    assert list(frame.loc["a", columns]) == ["Battery life", "really short", "negative", confidence, 0, 12, 16, 28]
    assert frame.loc["b", columns].isna().all()


def test_a_ray_batch_gains_triplets_and_error(tiny):
    import pyarrow

    from opinex.integrations.ray import AddTriplets

    batch = {"id": [7, 8], "review": [TEXT, None]}
    for given in (batch, pyarrow.table(batch)):
        first, second = pyarrow.table(AddTriplets("review", tiny)(given)).to_pylist()
        assert_is_the_triplet(first["triplets"][0])
        assert second.items() >= {"id": 8, "review": None, "triplets": [], "error": None}.items()


def test_spacys_triplets_unpack_into_four_values():
    import spacy

    import_module("opinex.integrations.spacy")
    nlp = spacy.blank("en")
    nlp.add_pipe("opinex", config={"model": str(MODEL), "threads": 1, "min_confidence": 0.5, "style": "phrase"})
    doc, implicit = nlp.pipe([TEXT, IMPLICIT])
    (triplet,) = doc._.triplets
    aspect, opinion, sentiment, confidence = triplet
    assert (aspect.text, opinion.start, opinion.end, sentiment) == ("Battery life", 3, 5, "negative")
    assert attrgetter("aspect", "opinion", "sentiment", "confidence")(triplet) == (
        aspect,
        opinion,
        sentiment,
        confidence,
    )
    assert_is_the_triplet(doc._.opinex[0])
    assert implicit._.triplets[0].aspect is None

    # A document that release 1 saved holds only these keys.
    saved = nlp.make_doc(TEXT)
    assert saved._.triplets is None
    saved._.opinex = [{"aspect": ASPECT, "opinion": OPINION, "sentiment": "negative", "confidence": 0.9}]
    assert [(a.text, o.text, s, c) for a, o, s, c in saved._.triplets] == [
        ("Battery life", "really short", "negative", 0.9)
    ]
