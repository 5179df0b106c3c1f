"""Words, sentences and labels in other scripts than the Latin one. All texts here are invented."""

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len
from support import written

from opinex import load
from opinex.bundle import SHARED_WORDS, TOKENIZER, read_manifest
from opinex.cli.terminal import markdown_table, padded
from opinex.evaluation.error_page import render_error_page
from opinex.labels.label_studio import configuration_for
from opinex.labels.selection import most_informative
from opinex.labels.stats import dataset_stats
from opinex.scoring.scorer import score
from opinex.text import scripts
from opinex.text.pieces import MAX_WORD_PIECES, PieceTokenizer
from opinex.text.search import find_term, similar_words
from opinex.text.segments import sentences_of, words_of
from opinex.text.windows import WINDOW_PIECES, windows_of
from opinex.training import TrainingSettings, train
from opinex.training.job import Job
from opinex.types import Example, Span, Triplet

PARTS = [
    *("服务", "很差", "𠮷", "ラーメン", "ｶﾞ", "か\u3099", "직원이", "\u1112\u1161\u11ab", "น้ำ", "เยี่ยม", "ๆ", "ភាសា"),
    *("ख़राब", "الخِدمة", "l'hôtel", "cafe\u0301", "\u0301", "wifi", "3.5", "😍", "\ud800", "㍿"),
    *("。", "！", "？", "।", "؟", ".", "」", " ", "\n", "\u3000"),
]
MIXED_TEXTS = st.lists(st.sampled_from(PARTS), max_size=300).map("".join)
INVISIBLE = (
    "\u061c\u200b\u200c\u200d\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\u2066\u2067\u2068\u2069\ufe0f\ufeff"
)
ANY_TEXTS = st.text(st.characters(exclude_categories=["Cc"], exclude_characters=f"<&{INVISIBLE}"))


@pytest.fixture(scope="module")
def pieces():
    return PieceTokenizer((SHARED_WORDS / TOKENIZER).read_text(encoding="utf-8"), "any-script")


def owned_words(text, pieces):
    return [window.words[index] for window in windows_of(Example(text), pieces) for index in window.owned]


def labelled(text, aspect, opinion):
    spans = (Span(term, text.index(term), text.index(term) + len(term)) for term in (aspect, opinion))
    return Example(text, (Triplet(*spans, "negative"),))


@pytest.mark.parametrize(
    "expected",
    [
        ["很好。", "太贵了！", "还来吗？", "不"],
        ["很好!", "太贵了.", "不来了"],
        ["他说：“很好。”", "我不同意。"],
        ["「高い。」と言われた。", "残念"],
        ["版本3.5很好"],
        ["खाना अच्छा था।", "कमरा गंदा था॥"],
        ["هل هذا فندق؟", "لا"],
        ["맛있어요.", "비싸요"],
    ],
)
def test_stops_end_sentences(expected):
    text = "".join(expected)
    assert [text[words[0][0] : words[-1][1]] for words in sentences_of(Example(text), "any-script")] == expected


@pytest.mark.parametrize(
    "expected",
    [["ख़राब"], ["الخِدمة"], ["Vie\u0323\u0302t"], ["l'", "hôtel"], ["wifi", "很慢", "5G"], ["ラーメン", "!!"]],
)
def test_marks_stay_with_their_word_and_scripts_part_words(expected):
    text = "".join(expected)
    assert [text[start:end] for start, end in words_of(Example(text), "any-script")] == expected


def test_a_korean_particle_is_a_word_of_its_own(pieces):
    assert (0, 3) in owned_words("서비스가 좋아요", pieces)


@given(ANY_TEXTS | MIXED_TEXTS)
def test_windows_own_every_visible_character_once_and_in_order(pieces, text):
    words = owned_words(text, pieces)
    assert "".join(text[start:end] for start, end in words) == "".join(text.split())
    assert all(start < end for start, end in words)


@given(MIXED_TEXTS)
def test_windows_fit_the_encoder_and_no_word_is_cut_before_its_mark(pieces, text):
    for window in windows_of(Example(text), pieces):
        assert 0 < window.piece_count <= WINDOW_PIECES
        assert all(0 < len(word) <= MAX_WORD_PIECES for word in window.pieces)
    cuts = [start for start, _ in owned_words(text, pieces) if start]
    assert not [start for start in cuts if regex.match(r"\p{L}\p{M}", text[start - 1 : start + 1])]


@pytest.mark.parametrize(
    "unit", ["好", "。", "好!", "好.", "」", "。」", "\u0e49", "ก\u0e49", "\u0301", "qu", "l'", "a-", "1,"]
)
def test_a_hostile_run_is_searched_without_going_back(unit):
    """The timeout only keeps a quadratic search from hanging the tests."""
    text = f"好{unit * 30_000}a"
    assert sum(len(match[0]) for match in scripts._WORD.finditer(text, timeout=120)) == len(text)
    assert len(list(scripts._STOP.finditer(text, timeout=120))) <= 30_000


@pytest.mark.parametrize(
    ("term", "text", "whole"),
    [
        ("服务", "这里的服务很差", True),
        ("직원", "직원이 불친절해요", True),
        ("ห้อง", "ห้องสกปรก", True),
        ("ห", "ห้องสกปรก", False),
        ("खाना", "खाना खराब था", True),
        ("खा", "खाना खराब था", False),
        ("hôtel", "L'hôtel est sale", True),
        ("خدمة", "الخدمة سيئة", False),
    ],
)
def test_a_typed_term_is_a_whole_word_where_a_model_can_learn_it(term, text, whole):
    assert find_term(term, text).whole_words is whole


def test_a_mistyped_term_gets_a_hint():
    assert similar_words("服务人员太度", "这里的服务人员态度很差") == "服务人员态度"
    assert similar_words("कर्मचारि", "यहाँ कर्मचारी बुरे हैं") == "कर्मचारी"


def test_lengths_count_hindi_words_and_chinese_characters():
    examples = [labelled("खाना खराब था", "खाना", "खराब"), labelled("这里的服务很差劲", "服务", "很差劲")]
    assert dataset_stats(examples)["single_word"] == 1
    assert sorted(score(examples, [each.triplets for each in examples]).breakdowns["opinion_length"]) == ["1", "3"]


def test_sentences_without_spaces_are_compared_by_their_characters():
    assert most_informative(["房间非常干净", "房间非常干净啊", "服务态度很差"], [1, 0.9, 0.8], 2) == [0, 2]


def test_label_studio_selects_by_character_where_words_have_no_spaces():
    assert 'granularity="symbol"' in configuration_for(["Fine.", "很好"])
    assert 'granularity="word"' in configuration_for(["Très bien."])


def test_a_new_model_gets_the_splitter_that_its_labels_need():
    def splitter(example, **settings):
        return Job([example], [example], settings).setup("mine").settings.trainer.splitter

    chinese = labelled("服务很差", "服务", "很差")
    assert (splitter(chinese), splitter(chinese, splitter="english")) == ("any-script", "english")
    assert splitter(labelled("The staff were rude", "staff", "rude")) == "english"


def test_a_model_tuned_from_the_multilingual_one_holds_all_that_it_needs(tmp_path):
    sheet = written(tmp_path / "labels.csv", "Text,Aspect,Opinion,Sentiment\n这里的服务很差。,服务,很差,negative\n")
    settings = TrainingSettings(epochs=1, more={"threads": 1, "precision": "fp32", "tune_thresholds": False})
    result = train(sheet, tmp_path / "mine", dev=sheet, start_from="multilingual", settings=settings)
    manifest = read_manifest(result.folder)
    assert (manifest.splitter, manifest.shared) == ("any-script", [])
    assert all((result.folder / name).is_file() for name in [TOKENIZER, *manifest.checksums])
    assert "negative" in [each.sentiment for each in load(result.folder, threads=1).extract("这里的服务很差。")]


def test_the_page_of_mistakes_shows_each_text_in_its_direction():
    page = render_error_page([labelled("الخدمة سيئة", "الخدمة", "سيئة")], [[]], "title")
    assert '<td dir="auto">' in page
    assert "<bdi>الخدمة</bdi>" in page


def test_terminal_columns_line_up_and_keep_their_order():
    table = markdown_table(["a", "b"], [["服务", "x"], ["cafe\u0301", "y"], ["น้ำ", "z"]])
    assert len(set(map(cell_len, table.splitlines()))) == 1
    assert padded("سيئة", 6) == "سيئة\u200e  "
