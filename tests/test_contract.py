"""What holds for every architecture."""

import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch
from support import ARCHS, EXAMPLES, found

import opinex
from opinex.bundle import Bundle
from opinex.runtime.predictor import Predictor
from opinex.runtime.sessions import Sessions
from opinex.schemes import SCHEMES
from opinex.schemes.sbn import DIRECTIONS
from opinex.training.export.model_folder import read_network, write_folder
from opinex.training.loop.batches import training_windows
from opinex.training.loop.validation import predict_in_torch
from opinex.training.settings import TrainerSettings
from opinex.types import Example

SURE = 20.0
VARIANTS = [
    ("span-pair", {"styles": ("phrase", "word")}),
    ("com-mrc", {}),
    ("com-mrc", {"query": "none", "aspect_representation": False, "opinion_representation": False}),
    ("com-mrc", {"sentiment_attention": False, "existence_concatenation": False}),
    ("sbn", {}),
    ("sbn", {"form": "printed", "pooling": "mean", "directions": "opinion_to_aspect"}),
    ("sbn", {"pooling": "endpoints", "position_features": False, "directions": "aspect_to_opinion"}),
]


def batch_of(scheme, examples):
    random = np.random.default_rng(0)
    windows = training_windows(examples, scheme).windows
    return scheme.batch([item for window in windows for item in scheme.items(window, random)], random)


def span_pair_oracle(targets, stage, arrays):
    if stage == "spans":
        return [None, SURE * (2 * targets["span_labels"] - 1)]
    classes = {tuple(row[:5]): row[5] for row in targets["gold"].tolist()}
    return [SURE * np.eye(4)[[classes.get(tuple(pair), 0) for pair in arrays["pairs"].tolist()]]]


def com_mrc_oracle(targets, stage, arrays):
    contexts, pieces = targets["in_sentence"].shape
    boundaries = np.zeros((2, contexts, 2, pieces))
    for module, name in enumerate(("aspects", "opinions")):
        for row, start, end in targets[name]:
            boundaries[module, row, 0, start] = boundaries[module, row, 1, end] = SURE
    sentiments = np.zeros((contexts, 3))
    sentiments[targets["aspects"][:, 0], targets["sentiments"]] = SURE
    rows = [targets["attention_mask"].tolist().index(mask) for mask in arrays["attention_mask"].tolist()]
    return [each[rows] for each in (*boundaries, sentiments, SURE * np.eye(2)[targets["exists"]])]


def sbn_oracle(targets, stage, arrays):
    if stage == "spans":
        return [None, None, SURE * np.eye(2)[np.stack([targets[f"{name}/valid"] for name in DIRECTIONS])]]
    triggers, pairs, classes = (targets[f"{stage}/{name}"] for name in ("triggers", "pairs", "classes"))
    known = {(triggers[trigger], span): label for (trigger, span, _), label in zip(pairs, classes, strict=True)}
    return [SURE * np.eye(4)[[known[arrays["triggers"][trigger], span] for trigger, span, _ in arrays["pairs"]]]]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.text)
@pytest.mark.parametrize("arch", ARCHS)
def test_gold_survives_targets_and_decoding(arch, example, tokenizer):
    options = SCHEMES[arch].options_type(**({"negative_share": 1.0} if arch == "sbn" else {}))
    scheme = SCHEMES[arch](options, tokenizer)
    oracle = {"span-pair": span_pair_oracle, "com-mrc": com_mrc_oracle, "sbn": sbn_oracle}[arch]
    (window,) = training_windows([example], scheme).windows
    targets = batch_of(scheme, [example])
    (decoded,) = scheme.predict([window], lambda stage, arrays: oracle(targets, stage, arrays))
    assert sorted(each[:3] for each in decoded) == sorted(each[:3] for each in window.gold)
    assert len(decoded) == len(example.triplets)


@pytest.mark.parametrize("arch", ARCHS)
def test_a_tiny_network_overfits_and_its_folder_loads_elsewhere(arch, trained, tmp_path):
    extractor = opinex.load(shutil.copytree(trained(arch), tmp_path / "copy"))
    for example in EXAMPLES:
        assert found(extractor.extract(example.text.replace(" .", "."))) == found(example.triplets)


@pytest.mark.parametrize("arch", ARCHS)
def test_a_folder_runs_without_torch(arch, trained):
    script = "import sys, opinex; print(len(opinex.load(sys.argv[1]).extract(sys.argv[2])), 'torch' in sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", script, trained(arch), EXAMPLES[0].text], text=True)
    assert printed.split() == ["2", "False"]


@pytest.mark.parametrize("arch", ARCHS)
def test_batched_torch_and_onnx_find_the_same(arch, trained):
    bundle = Bundle.open(trained(arch))
    in_torch, in_onnx = predict_in_torch(read_network(bundle), EXAMPLES), list(Predictor(bundle).stream(EXAMPLES))
    assert list(map(found, in_torch)) == list(map(found, in_onnx))
    confidences = [[t.confidence for triplets in each for t in triplets] for each in (in_torch, in_onnx)]
    assert confidences[0] == pytest.approx(confidences[1], abs=1e-3)


@pytest.mark.parametrize("arch", ARCHS)
def test_results_depend_on_neither_neighbours_nor_threads(arch, trained):
    texts = [example.text for example in EXAMPLES] + [" ".join(example.text for example in EXAMPLES * 3)]
    alone = [opinex.load(trained(arch), threads=1).extract(text) for text in texts]
    assert opinex.load(trained(arch), threads=3).extract_many(texts[::-1]) == alone[::-1]


@pytest.mark.parametrize(
    ("arch", "options", "encoder"),
    [*((*variant, "tiny_bert") for variant in VARIANTS), *((arch, {}, "tiny_roberta") for arch in ARCHS)],
    ids=str,
)
def test_graphs_agree_with_torch_on_other_shapes_and_read_back(arch, options, encoder, new_network, request, tmp_path):
    network = new_network(arch, request.getfixturevalue(encoder), **options)
    sample = batch_of(network.scheme, EXAMPLES[3:])
    bundle = write_folder(network, sample, TrainerSettings(arch=arch), [], tmp_path / "model")
    sessions, compared = Sessions(bundle, network.scheme.stages), []

    def in_both(stage, **inputs):
        outputs = network.stage(stage, **inputs)
        exported = sessions(stage, {name: tensor.numpy() for name, tensor in inputs.items()})
        for ours, theirs in zip(outputs, exported, strict=True):
            np.testing.assert_allclose(theirs, ours.numpy(), atol=2e-3, rtol=1e-3)
        compared.append(stage)
        return outputs

    with torch.no_grad():
        network.loss(batch_of(network.scheme, [*EXAMPLES[:3], Example("and so on " * 30)]), in_both)
    assert tuple(compared) == network.scheme.stages
    torch.testing.assert_close(read_network(bundle).state_dict(), network.state_dict(), rtol=0, atol=0)


@pytest.mark.parametrize("arch", ARCHS)
def test_an_int8_folder_finds_the_same_and_reads_back_within_its_rounding(arch, trained, tmp_path):
    network = read_network(Bundle.open(trained(arch)))
    settings = TrainerSettings(arch=arch, quantise=True)
    bundle = write_folder(network, batch_of(network.scheme, EXAMPLES), settings, [], tmp_path / "int8")
    extractor, texts = opinex.load(bundle.folder, threads=1), [example.text for example in EXAMPLES]
    assert found(extractor.extract(texts[0])) == found(EXAMPLES[0].triplets)
    assert extractor.extract_many(texts) == list(map(extractor.extract, texts))
    errors = [
        float((rounded - exact).abs().max() / exact.abs().max())
        for rounded, exact in zip(
            read_network(bundle).state_dict().values(), network.state_dict().values(), strict=True
        )
    ]
    assert 0 < max(errors) < 0.02


@pytest.mark.parametrize("arch", ARCHS)
def test_a_batch_without_gold_trains(arch, new_network):
    network = new_network(arch).train()
    network.loss(batch_of(network.scheme, [EXAMPLES[-1], Example("Hello")]), network.stage).backward()
    gradients = [parameter.grad for parameter in network.parameters() if parameter.grad is not None]
    assert gradients
    assert all(gradient.isfinite().all() for gradient in gradients)
