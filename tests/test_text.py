import nupunkt
import pytest
from hypothesis import given
from hypothesis import strategies as st

from opinex.text.pieces import MAX_WORD_PIECES
from opinex.text.segments import sentences_of, words_of
from opinex.text.windows import WINDOW_PIECES, place_in_text, windows_of
from opinex.types import Example, WordTriplet


def sentences(text):
    return [[text[start:end] for start, end in words] for words in sentences_of(Example(text))]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It isn’t well-made.", ["It", "isn’t", "well-made", "."]),
        ("The battery's 3.5 hours!!!", ["The", "battery", "'s", "3.5", "hours", "!!!"]),
        ("don&#39;t say &#34;hi&#34;", ["don&#39;t", "say", "&#34;", "hi", "&#34;"]),
        ('<b>Loud</b>&nbsp;<a href="x">fan</a> <great>', ["Loud", "fan", "<", "great", ">"]),
        ("cafe\u0301\u00a0au\u200b lait", ["cafe\u0301", "au", "lait"]),
    ],
)
def test_words(text, expected):
    assert sentences(text) == [expected]


@pytest.mark.parametrize("gap", ["\n", "\r\n", "\r", "\u2028", "\x85", "<br />", "<BR>", "</p><p>"])
def test_any_line_break_ends_a_sentence(gap):
    assert sentences(f"Good fit{gap}Bad zip") == [["Good", "fit"], ["Bad", "zip"]]


@pytest.mark.parametrize("text", ["Good fit.Bad zip", "good fit.bad zip", "Good fit!I know", "GOOD FIT?BAD ZIP"])
def test_a_stop_needs_no_space_after_it(text):
    assert [len(words) for words in sentences(text)] == [3, 2]


@pytest.mark.parametrize(
    "name", ["Mr.Smith", "Amazon.com", "Shop.co.uk", "U.S.A", "v2.5", "https://a.example/big.Box?id", "me@mail.example"]
)
def test_a_stop_inside_a_name_ends_no_sentence(name):
    assert len(sentences(f"We found {name} helpful")) == 1


@pytest.mark.parametrize("gap", ["\n", "\r\n"])
def test_a_wrapped_line_does_not_but_a_blank_line_does(gap):
    assert sentences(f"The zip is{gap}bad{gap}{gap}so is") == [["The", "zip", "is", "bad"], ["so", "is"]]


@pytest.mark.parametrize("unit", ["!", "?", "?!", "…)", ".)", "..)", "a!", '!"'])
def test_the_splitter_is_spared_the_middle_of_a_run_of_stops(unit, monkeypatch):
    def text(repeats):
        return f"Good fit. Wow{unit * repeats} Bad zip. Fine."

    seen, split = [], nupunkt.sent_spans
    monkeypatch.setattr(nupunkt, "sent_spans", lambda text: seen.append(text) or split(text))
    assert [words[0] for words in sentences(text(5000))] == [words[0] for words in sentences(text(5))]
    assert text(5) in seen
    assert max(each.count(unit) for each in seen) <= 64


@given(
    st.text(
        st.characters(
            exclude_categories=["Cc"], exclude_characters="<&\u200b\u200c\u200d\u200e\u200f\u2060\ufe0f\ufeff"
        )
    )
)
def test_no_visible_character_is_lost(text):
    assert "".join(word for words in sentences(text) for word in words) == "".join(text.split())


@given(st.lists(st.sampled_from(["a", "battery", "x7q" * 30, "😍", ".", "Zyxwv"]), max_size=600).map(" ".join))
def test_windows_own_every_word_once_and_fit_the_encoder(tokenizer, text):
    windows = list(windows_of(Example(text), tokenizer))
    assert [window.words[index] for window in windows for index in window.owned] == words_of(Example(text))
    assert all(0 < window.piece_count <= WINDOW_PIECES for window in windows)


def test_windows_overlap_and_report_a_shared_finding_once(tokenizer):
    text = "word " * 150
    first, second = windows = list(windows_of(Example(text), tokenizer))
    border, shift = first.owned.stop, first.owned.stop - second.owned.start
    assert min(second.owned.start, len(first.words) - border) >= 30
    answers = [
        [WordTriplet((border - 3, border - 3), (border - 1, border - 1), "positive")],
        [WordTriplet((border - shift - 3,) * 2, (border - shift - 1, border - shift), "positive")],
    ]
    assert len(place_in_text(text, windows, answers)) == 1


def test_special_tokens_in_text_are_text(tokenizer):
    assert not set(tokenizer.word("[SEP]")) & set(tokenizer.closing)


@pytest.mark.parametrize("word", ["\u00ad", "\ud800", "\x00", "q7" * 5000, "-" * 5000])
def test_every_word_gets_a_few_pieces(tokenizer, word):
    assert 1 <= len(tokenizer.word(word)) <= MAX_WORD_PIECES


def test_typographic_spellings_get_the_plain_pieces(tokenizer):
    assert tokenizer.word("isn’t") == tokenizer.word("isn&#39;t") == tokenizer.word("isn't")
