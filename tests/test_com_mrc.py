import xml.etree.ElementTree as ET

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from support import DATA, EXAMPLES, needs_data, opinex

from opinex.bundle import Bundle
from opinex.labels.datasets import read_split
from opinex.labels.public_formats import indexed_line
from opinex.schemes import com_mrc_contexts as contexts
from opinex.schemes.com_mrc import ComMrc, ComMrcOptions
from opinex.training.loop.batches import training_windows
from opinex.training.networks.com_mrc_attention import attention_figure
from opinex.types import Example

RANDOM = np.random.default_rng(0)


def prepared(tokenizer, examples, **options):
    scheme = ComMrc(ComMrcOptions(**options), tokenizer)
    return scheme, training_windows(examples, scheme).windows


@needs_data("aste-v2")
@pytest.mark.parametrize(
    ("augmentation", "counts"),
    [("exponential", [5258, 3022, 2044, 2746]), ("linear", [4102, 2562, 1724, 2396]), ("none", [1266, 906, 605, 857])],
)
def test_context_counts_are_the_papers(augmentation, counts, tokenizer):
    sets = (read_split(DATA, f"aste-v2/{name}", "train") for name in ("14res", "14lap", "15res", "16res"))
    ours = [
        sum(len(scheme.items(window, RANDOM)) for window in windows)
        for scheme, windows in (prepared(tokenizer, examples, augmentation=augmentation) for examples in sets)
    ]
    assert ours == counts


@given(st.integers(1, 40), st.integers(2, 128))
def test_many_aspects_are_sampled_under_the_cap(count, cap):
    aspects = [(index, index) for index in range(count)]
    masks = contexts.exponential(aspects, cap, np.random.default_rng(0))
    assert len(set(masks)) == len(masks) == min(cap, 2**count)
    assert {frozenset(), frozenset(aspects)} <= set(masks)
    assert len(contexts.linear(aspects)) == 2 * count


def test_masking_changes_only_the_attention_mask_and_the_target_is_the_leftmost(tokenizer):
    listed_backwards = indexed_line("good soup bad wine####[([3], [2], 'NEG'), ([1], [0], 'POS')]")
    scheme, (window,) = prepared(tokenizer, [listed_backwards])
    batch = scheme.batch(scheme.items(window, RANDOM), RANDOM)
    assert len(scheme.prompt) == 14
    assert (batch["input_ids"] == batch["input_ids"][0]).all()
    assert batch["attention_mask"][:, 14:18].tolist() == [[1, 1, 1, 1], [1, 1, 1, 0], [1, 0, 1, 1], [1, 0, 1, 0]]
    assert batch["token_type_ids"][0].tolist() == [0] * 14 + [1] * 5
    assert batch["aspects"].tolist() == [[0, 1, 1], [1, 1, 1], [2, 3, 3]]
    assert batch["exists"].tolist() == [1, 1, 1, 0]


def test_a_sentence_without_aspects_is_a_negative_for_the_detector(tokenizer):
    scheme, (window,) = prepared(tokenizer, EXAMPLES[-1:])
    assert scheme.batch(scheme.items(window, RANDOM), RANDOM)["exists"].tolist() == [0]


def test_the_papers_batches_count_sentences(tokenizer):
    scheme, (window,) = prepared(tokenizer, EXAMPLES[:1], batch_unit="sentences")
    (item,) = scheme.items(window, RANDOM)
    assert len(item.masked) == 4


@pytest.mark.parametrize(("inference", "contexts_read"), [("aai1", 5), ("aai2", 8)])
def test_the_loop_ends_under_a_detector_that_never_says_stop(inference, contexts_read, tokenizer):
    scheme, windows = prepared(tokenizer, [indexed_line("a b c d####[]")] * 2, inference=inference, aspect_threshold=0)
    batch_sizes = []

    def first_visible_word(stage, arrays):
        visible = arrays["attention_mask"][:, 14:]
        batch_sizes.append(len(visible))
        boundaries = np.repeat(20.0 * np.eye(5)[visible.argmax(axis=1)][:, None], 2, axis=1)
        return boundaries, boundaries, np.tile([9.0, 0, 0], (len(visible), 1)), np.tile([0, 9.0], (len(visible), 1))

    answer, _ = scheme.predict(windows, first_visible_word)
    assert [triplet.aspect for triplet in answer] == [(0, 0), (1, 1), (2, 2), (3, 3)]
    assert batch_sizes[:5] == [2] * 5
    assert sum(batch_sizes) == 2 * contexts_read


def test_in_raw_text_a_boundary_inside_a_word_widens_to_the_word(tokenizer):
    scheme, (window,) = prepared(tokenizer, [Example("soup isn't good")])
    assert list(map(len, window.pieces)) == [1, 3, 1]

    def from_the_apostrophe(stage, arrays):
        peak = 20.0 * np.eye(6)
        return peak[None, [0, 0]], peak[None, [2, 4]], np.array([[0, 0, 9.0]]), np.array([[0, 9.0]])

    ((triplet,),) = scheme.predict([window], from_the_apostrophe)
    assert triplet[:3] == ((0, 0), (1, 2), "negative")


def test_loss_weights_fall_on_the_terms_that_they_name(new_network, tokenizer):
    scheme, (window,) = prepared(tokenizer, [indexed_line("good soup####[([1], [0], 'POS')]")])
    batch = scheme.batch(scheme.items(window, RANDOM), RANDOM)
    uniform = (torch.zeros(2, 2, 5), torch.zeros(2, 2, 7), torch.zeros(2, 3), torch.zeros(2, 2))
    terms = np.array([2 * np.log(5), 2 * np.log(7), np.log(3), np.log(2)])
    for name, weights in {"equal": [1, 1, 1, 1], "paper": [8, 3.2, 1, 1], "released": [1.6, 1, 1, 8]}.items():
        loss = new_network("com-mrc", loss_weights=name).loss(batch, lambda stage, **inputs: uniform)
        assert float(loss) == pytest.approx(terms @ weights, rel=1e-5)


def test_masked_aspects_get_no_attention(trained):
    figure = attention_figure(Bundle.open(trained("com-mrc")), EXAMPLES[0].text, None, None)
    (visible, masked), waiter = figure.panels[0], figure.columns.index("waiter")
    assert visible.weights[:, waiter].min() > 0
    assert masked.weights[:, waiter].max() == 0


def test_the_attention_picture_keeps_text_as_text(trained, tmp_path):
    picture, text = tmp_path / "a.svg", "The soup was great but the waiter was rude <"
    assert opinex("attention", "--model", trained("com-mrc"), "--text", text, "-o", picture).code == 0
    assert {"soup", "<", "Find"} <= {element.text for element in ET.parse(picture).iter()}
    assert (
        "Give --model a com-mrc one"
        in opinex("attention", "--model", trained("sbn"), "--text", text, "-o", picture).error
    )
