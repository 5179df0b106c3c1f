import math

import numpy as np
import pytest
import torch
from support import EXAMPLES

from opinex.labels.public_formats import indexed_line
from opinex.schemes.base import without_conflicts
from opinex.schemes.sbn import Sbn, SbnOptions
from opinex.training.loop.batches import training_windows
from opinex.training.networks.pooling import range_max, range_mean
from opinex.training.networks.separation import DISTANCES, separation_loss
from opinex.types import Example, WordTriplet


def batch_of(scheme, examples):
    random = np.random.default_rng(0)
    windows = training_windows(examples, scheme).windows
    return scheme.batch([item for window in windows for item in scheme.items(window, random)], random)


def test_ranges_are_pooled_like_slices():
    values = torch.randn(2, 130, 3, generator=torch.Generator().manual_seed(0))
    ranges = [(0, 0, 0), (0, 5, 12), (1, 0, 129), (1, 3, 67), (1, 128, 129)]
    first, last = (torch.tensor([row * 130 + ends[side] for row, *ends in ranges]) for side in (0, 1))
    slices = [values[row, start : end + 1] for row, start, end in ranges]
    assert torch.equal(range_max(values, first, last), torch.stack([each.amax(0) for each in slices]))
    torch.testing.assert_close(range_mean(values, first, last), torch.stack([each.mean(0) for each in slices]))


def test_the_separation_loss_is_equation_6_when_every_span_is_an_anchor(tokenizer):
    batch = batch_of(Sbn(SbnOptions(separation_anchors=99), tokenizer), [Example("a b c")])
    words = [set(range(first, last + 1)) for _, first, last, _ in batch["span_pieces"]]
    pooled = torch.randn(6, 5, generator=torch.Generator().manual_seed(0))
    p = pooled.softmax(dim=1)

    def kl(i, j):
        return float((p[i] * (p[i] / p[j]).log()).sum())

    printed = sum(math.log(1 + 2 / sum(kl(i, j) + kl(j, i) for j in range(6) if words[i] & words[j])) for i in range(6))
    assert float(separation_loss(pooled, torch.from_numpy(batch["neighbours"]), "kl")) == pytest.approx(
        printed, rel=1e-4
    )


@pytest.mark.parametrize("measure", DISTANCES)
def test_the_separation_loss_moves_the_encoder(measure, new_network):
    network = new_network("sbn", separation=measure)
    batch = network.tensors(batch_of(network.scheme, EXAMPLES))
    weight = network.encoder.encoder.layer[0].output.dense.weight

    def loss():
        pooled, *_ = network.spans(*(batch[name] for name in ("input_ids", "attention_mask", "span_pieces", "scored")))
        return separation_loss(pooled, batch["neighbours"], measure)

    before, weights_before = loss(), weight.detach().clone()
    before.backward()
    torch.optim.Adam(network.encoder.parameters(), lr=1e-4).step()
    assert not torch.equal(weight, weights_before)
    assert loss() < before


@pytest.mark.parametrize("measure", DISTANCES)
def test_equal_spans_give_a_finite_loss_and_gradient(measure):
    pooled = torch.ones(2, 4, requires_grad=True)
    loss = separation_loss(pooled, torch.tensor([[0, 1]]), measure)
    loss.backward()
    assert loss.isfinite()
    assert pooled.grad.isfinite().all()


def test_the_printed_form_survives_huge_vectors(new_network):
    network = new_network("sbn", form="printed")
    pairs = torch.tensor([[0, 1, 0]])
    (logits,) = network.aspect_to_opinion(torch.full((2, 32), -200.0), torch.ones(2, 2, 32), torch.tensor([0]), pairs)
    assert logits.isfinite().all()


def test_sampling_keeps_single_words_and_spans_near_gold(tokenizer):
    example = indexed_line(f"{' '.join('abcdefghijklmnopqrst')}####[([0], [1], 'POS')]")
    everything, sampled = (batch_of(Sbn(SbnOptions(negative_share=share), tokenizer), [example]) for share in (1, 0))
    assert len(everything["scored"]) == 20 * 8 - 28
    kept = {(first - 1, last - 1) for _, first, last, _ in sampled["span_pieces"][sampled["scored"]].tolist()}
    assert kept == {(n, n) for n in range(20)} | {(first, last) for last in range(4) for first in range(last)}


@pytest.mark.parametrize(("remove_conflicts", "count"), [(True, 1), (False, 16)])
def test_inference_scores_every_span_in_bounded_runs(remove_conflicts, count, tokenizer):
    scheme = Sbn(SbnOptions(directions="aspect_to_opinion", remove_conflicts=remove_conflicts), tokenizer)
    windows, run_sizes = training_windows([Example("word " * 120)], scheme).windows, []

    def first_spans_pair_up(stage, arrays):
        if stage == "spans":
            return None, None, np.eye(2)[np.tile(arrays["scored"] < 4, (2, 1)).astype(int)]
        run_sizes.append(len(arrays["pairs"]))
        return [9 * np.eye(4)[(arrays["pairs"][:, 1] < 4).astype(int)]]

    assert len(scheme.predict(windows, first_spans_pair_up)[0]) == count
    assert run_sizes == [2 * (120 * 8 - 28)] * 2


@pytest.mark.parametrize(
    ("confidence", "aspect", "expected"), [("pair", (0, 0), 0.9), ("joint", (0, 1), 0.95 * 0.8)], ids=["pair", "joint"]
)
def test_joint_confidence_lets_the_surer_trigger_win_a_conflict(confidence, aspect, expected, tokenizer):
    scheme = Sbn(SbnOptions(directions="aspect_to_opinion", confidence=confidence), tokenizer)
    windows = training_windows([Example("battery life excellent")], scheme).windows
    # The spans are 0-0, 0-1, 0-2, 1-1, 1-2 and 2-2.
    valid, paired_with_last = np.array([0.6, 0.95, 0.1, 0.1, 0.1, 0.1]), np.array([0.9, 0.8])

    def run(stage, arrays):
        if stage == "spans":
            return None, None, np.log(np.stack([1 - valid, valid], axis=1))[None]
        trigger, candidate, _ = arrays["pairs"].T
        positive = np.where(candidate == 5, paired_with_last[arrays["triggers"][trigger]], 0.01)
        return [np.log(np.stack([0.98 - positive, positive, *np.full((2, len(positive)), 0.01)], axis=1))]

    ((found,),) = scheme.predict(windows, run)
    assert (found.aspect, found.opinion, found.confidence) == (aspect, (2, 2), pytest.approx(expected))


def test_a_conflict_needs_both_spans_to_overlap():
    best = WordTriplet((0, 1), (3, 4), "positive", 0.9)
    other_opinion = WordTriplet((0, 1), (6, 6), "positive", 0.6)
    weaker = [WordTriplet((1, 1), (4, 5), "negative", 0.8), WordTriplet(None, (3, 3), "positive", 0.7)]
    assert without_conflicts([other_opinion, *weaker, best]) == [best, other_opinion]
