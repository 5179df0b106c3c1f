"""pandas, spaCy, notebooks, threads and pickling."""

import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import spacy
from spacy.tokens import Doc, DocBin, Span

import opinex
from opinex.integrations.pandas import extract_frame
from opinex.integrations.spacy import Component
from opinex.runtime.sessions import Sessions

MIXED = "Great sound, but the battery dies fast."


@pytest.mark.parametrize(
    "index",
    [
        pd.Index(["y", "x", "a", "b", "c", "d"], name="key"),
        pd.MultiIndex.from_product([["p", "q"], [3, 2, 1]], names=["shop", "n"]),
        pd.date_range("2026-01-01", periods=6, tz="UTC"),
    ],
)
def test_a_frame_keeps_its_index_and_its_rows_without_text(index, extractor):
    frame = pd.DataFrame({"Review": [None, MIXED, np.nan, pd.NA, 5, "Way overpriced."]}, index=index)
    triplets = extract_frame(frame, "review", extractor)
    pd.testing.assert_index_equal(triplets.index, index.take([0, 1, 1, 2, 3, 4, 5]))
    assert triplets.opinion.fillna("").tolist() == ["", "Great", "dies fast", "", "", "", "Way overpriced"]
    assert triplets.aspect_start.dropna().tolist() == [6, 21]
    assert extract_frame(frame[:0], "Review", extractor).dtypes.equals(triplets.dtypes)


def test_repeated_index_labels_are_kept_with_a_warning(extractor):
    with pytest.warns(UserWarning, match="repeated labels"):
        triplets = extract_frame(pd.DataFrame({"t": ["Great sound.", "Weak bass."]}, index=[0, 0]), "t", extractor)
    assert triplets.aspect.loc[0].tolist() == ["sound", "bass"]


def test_a_frame_that_cannot_be_read_is_refused_by_place(extractor):
    frame = pd.DataFrame({"review": ["Fine.", ["a", "b"]], 3: ["Fine.", b"Fine."]}, index=["a", "b"])
    for column, words in (("text", "one of: 'review', '3'"), ("review", "row 'b' .* list"), (3, "row 'b' .* bytes")):
        with pytest.raises(opinex.OpinexError, match=words):
            extract_frame(frame, column, extractor)


@pytest.fixture(scope="module")
def nlp():
    pipeline = spacy.blank("en")
    pipeline.add_pipe("opinex")
    return pipeline


def described(doc):
    assert all(isinstance(each.opinion, Span) and each.opinion.doc is doc for each in doc._.triplets)
    return [(each.aspect and each.aspect.text, each.opinion.text, each.sentiment) for each in doc._.triplets]


def test_documents_and_pipelines_serialise(nlp, tmp_path):
    doc = nlp(f"{MIXED} Way overpriced.")
    nlp.to_disk(tmp_path)
    copies = [
        Doc(nlp.vocab).from_bytes(doc.to_bytes()),
        pickle.loads(pickle.dumps(doc)),
        *DocBin().from_bytes(DocBin(docs=[doc], store_user_data=True).to_bytes()).get_docs(nlp.vocab),
        spacy.load(tmp_path)(doc.text),
        pickle.loads(pickle.dumps(nlp))(doc.text),
    ]
    expected = [
        ("sound", "Great", "positive"),
        ("battery", "dies fast", "negative"),
        (None, "Way overpriced", "negative"),
    ]
    assert [described(each) for each in copies] == [expected] * 5
    assert nlp.make_doc(MIXED)._.triplets is None


def test_a_span_grows_to_whole_tokens_and_keeps_its_exact_offsets(nlp):
    doc = nlp(Doc(nlp.vocab, words=["Great", "sound,weak", "bass"]))
    assert doc._.triplets[0].aspect.text == "sound,weak"
    assert doc._.opinex[0]["aspect"] == {"text": "sound", "start": 6, "end": 11}


@pytest.fixture
def group_sizes(monkeypatch):
    """How many sentences each run of the encoder reads."""

    def each(sessions, stage, batches):
        if stage == "spans" and batches:
            sizes.append(len(batches))
        return real(sessions, stage, batches)

    sizes, real = [], Sessions.each
    monkeypatch.setattr(Sessions, "each", each)
    return sizes


def test_one_thread_groups_a_frame_and_a_pipe_as_it_groups_a_file(group_sizes):
    def groups_of(job):
        """Each job has sentences of its own, so that none is remembered from another."""
        group_sizes.clear()
        list(job([f"Lamp {next(numbers)} is too dim." for _ in range(20)]))
        return list(group_sizes)

    numbers, alone = count(), opinex.load(threads=1)
    nlp = spacy.blank("en")
    nlp.add_pipe("opinex", config={"threads": 1})
    of_file = groups_of(lambda texts: opinex.extract_records(texts, model=alone))
    assert max(of_file) > 3
    assert groups_of(lambda texts: extract_frame(pd.DataFrame({"review": texts}), "review", alone)) == of_file
    assert groups_of(lambda texts: nlp.pipe(iter(texts))) == of_file
    assert groups_of(lambda texts: Component(alone).pipe(map(nlp.make_doc, texts))) == of_file
    assert groups_of(lambda texts: nlp.pipe(iter(texts), batch_size=3)) == [3] * 6 + [2]


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("batch_size", [1, 3])
def test_a_pipe_reads_no_further_ahead_than_its_batch(batch_size, threads):
    nlp = spacy.blank("en")
    nlp.add_pipe("opinex", config={"threads": threads})
    texts = iter([MIXED] * 5)
    assert described(next(nlp.pipe(texts, batch_size=batch_size))) == described(nlp(MIXED))
    # Another thread may have the first answer ready before the batch is read.
    assert 5 - len(list(texts)) <= batch_size


def test_a_notebook_shows_spans_and_keeps_text_as_text(extractor):
    text = f"😍 {MIXED} <script>alert(1)</script> & $5"
    paragraph, table = ElementTree.fromstring(extractor.extract(text)._repr_html_())
    assert "".join(paragraph.itertext()) == text
    assert [piece.text for piece in paragraph if piece.get("style")][:4] == ["Great", "sound", "battery", "dies fast"]
    assert [cell.text for cell in table[2]][:3] == ["battery", "dies fast", "negative"]


def test_threads_can_share_an_extractor():
    texts = [f"{MIXED} Lamp {number} is too dim." for number in range(24)]
    shared = opinex.load()
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(shared.extract, texts)) == opinex.load(threads=1).extract_many(texts)


def test_a_pickle_keeps_the_options_and_leaves_out_the_bundled_weights():
    original = opinex.load(style="word", min_confidence=0.6)
    carried = pickle.dumps(original)
    result = pickle.loads(pickle.dumps(pickle.loads(carried).extract("The staff were very friendly.")))
    assert len(carried) < 10_000
    assert (result[0].opinion.text, result.text) == ("friendly", "The staff were very friendly.")


def test_a_pickle_holds_a_model_of_ones_own(trained, tmp_path):
    folder = shutil.copytree(trained("span-pair"), tmp_path / "mine")
    original = opinex.load(folder)
    carried = pickle.dumps(original)
    shutil.rmtree(folder)
    twice_carried = pickle.loads(pickle.dumps(pickle.loads(carried)))
    assert (
        twice_carried.extract("Battery life is really short.")
        == original.extract("Battery life is really short.")
        != []
    )
    with pytest.raises(opinex.OpinexError, match="changed or gone"):
        pickle.dumps(original)
