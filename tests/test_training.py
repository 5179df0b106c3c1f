import json
import subprocess
from dataclasses import replace

import numpy as np
import pytest
import torch
from support import EXAMPLES, OVERFITTING, V2_LINES, opinex, set_flags, start, written

from opinex import load
from opinex.schemes.base import Item
from opinex.training.job import Job
from opinex.training.loop.adversary import adversarial_loss
from opinex.training.loop.batches import training_windows
from opinex.training.loop.optimiser import Optimiser, rate_share
from opinex.training.networks.dropout import QuickDropout
from opinex.training.settings import TrainerSettings
from opinex.training.trainer import run_job


@pytest.fixture
def train(labels, tiny_bert, tmp_path):
    """The arguments of a short run."""

    def arguments(*more, output="model", epochs=2, file=labels):
        fixed = set_flags({"precision": "fp32", "threads": 1, "batch_size": 2})
        return [
            "train",
            file,
            "--dev",
            labels,
            "-o",
            tmp_path / output,
            "--encoder",
            tiny_bert,
            "--epochs",
            epochs,
            *fixed,
            *more,
        ]

    return arguments


def graphs(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.onnx")}


def test_the_printed_score_is_the_exported_models(train, labels, tmp_path):
    outcome = opinex(*train(*set_flags({"encoder_rate": 3e-3, "quantise": "true"}), epochs=25))
    f1 = opinex("evaluate", labels, "--model", tmp_path / "model", "--json").json["triplet"]["f1"]
    record = json.loads((tmp_path / "model/run.json").read_text())
    assert 0 < f1 == record["dev_f1"]
    assert f"F1 on dev is {f1:.2f}" in outcome.out
    assert record["history"][record["best_epoch"] - 1]["dev_f1"] == max(each["dev_f1"] for each in record["history"])
    assert {path.name for path in tmp_path.iterdir()} == {"labels.txt", "model"}


def test_the_seed_decides_the_weights(train, tmp_path):
    for output, seed in (("a", 1), ("b", 1), ("c", 2)):
        assert opinex(*train("--seed", seed, output=output)).code == 0
    assert graphs(tmp_path / "a") == graphs(tmp_path / "b") != graphs(tmp_path / "c")


def test_a_killed_run_resumes_to_the_same_model(train, tmp_path):
    arguments = train("--set", "checkpoint_seconds=0", epochs=6)
    with start(*arguments, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line.startswith("Epoch 2 of 6 done"))
        process.kill()
    assert not (tmp_path / "model").exists()
    assert "Add --resume" in opinex(*arguments).error
    assert "differs in seed" in opinex(*arguments, "--resume", "--seed", 7).error
    assert "Resuming at step" in opinex(*arguments, "--resume").err
    opinex(*train(output="whole", epochs=6))
    assert graphs(tmp_path / "model") == graphs(tmp_path / "whole") != {}


@pytest.mark.parametrize(("arch", "count"), [("span-pair", 1), ("com-mrc", 1), ("sbn", 2)])
def test_gold_that_cannot_be_represented_is_counted(arch, count, train, tmp_path):
    long_span = "a b c d e f g h i j k l####[([0], [1, 11], 'POS')]"
    implicit = "Too dear####[([-1], [0, 1], 'NEG')]"
    file = written(tmp_path / "more.txt", "\n".join([*V2_LINES, long_span, implicit]))
    assert f"warning: {count} of 9 training triplets" in opinex(*train("--arch", arch, file=file, epochs=1)).err


def test_a_model_is_trained_further_on_held_out_texts(trained, tmp_path):
    lines = [line.replace(" .####", f" {number} .####") for number in range(4) for line in V2_LINES]
    file = written(tmp_path / "more.txt", "\n".join(lines))
    outcome = opinex("train", file, "--from", trained("span-pair"), "-o", tmp_path / "tuned", "--epochs", 1)
    assert "holding out 2 of 20 texts" in outcome.err
    assert opinex("evaluate", file, "--model", tmp_path / "tuned", "--json").json["triplet"]["f1"] > 80


def test_flags_win_over_set_and_set_over_the_config_file(train, tmp_path):
    config = written(tmp_path / "c.toml", "seed = 3\nclip = 2\nhead_size = 16\n")
    assert opinex(*train("--config", config, "--set", "clip=3", "--set", "seed=4", "--seed", 5)).code == 0
    settings = json.loads((tmp_path / "model/run.json").read_text())["settings"]
    assert (settings["seed"], settings["clip"], settings["head_size"]) == (5, 3, 16)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--set", "batchsize=4"], "Did you mean batch_size?"),
        (["--set", "batch_size=many"], "The setting batch_size is wrong"),
        (["--set", "pooling=max"], "span-pair has no setting 'pooling'"),
        (["--set", "clip"], "has no value"),
        (["--epochs", "0"], "The setting epochs is wrong"),
        (["--arch", "gts"], "Choose one of span-pair, com-mrc, sbn"),
        (["--device", "cuda:99"], "The device 'cuda:99' cannot be used"),
        (["--encoder", "./no/such/folder"], "cannot be loaded"),
    ],
)
def test_bad_settings_get_one_error_and_leave_nothing(flags, message, train, tmp_path):
    assert message in opinex(*train(*flags)).error
    assert [path.name for path in tmp_path.iterdir()] == ["labels.txt"]


def test_only_a_model_is_ever_replaced(train, tmp_path):
    assert opinex(*train()).code == opinex(*train()).code == 0
    notes = written(tmp_path / "model/notes.txt", "mine")
    assert "holds notes.txt" in opinex(*train()).error
    assert notes.exists()


def test_rates_warm_up_and_decay():
    def shares(schedule):
        return [rate_share(TrainerSettings(schedule=schedule, warmup=0.2), step, 10) for step in (0, 1, 4, 6)]

    assert shares("linear") == [0.5, 1, 0.75, 0.5]
    assert shares("cosine") == pytest.approx([0.5, 1, 0.8536, 0.5], abs=1e-4)
    assert shares("constant") == [0.5, 1, 1, 1]


def test_frozen_layers_are_the_lowest(new_network):
    network = new_network("span-pair")
    Optimiser(network, TrainerSettings(frozen_layers=1), 1)
    learning = {name.split(".")[2] for name, each in network.encoder.named_parameters() if each.requires_grad}
    assert learning == {"1"}


def test_quick_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = QuickDropout(0.1)(torch.ones(301, 333))
    assert (float((dropped == 0).float().mean()), float(dropped.mean())) == pytest.approx((0.1, 1), abs=0.005)


def test_the_adversary_raises_the_loss_and_leaves_the_clean_gradient(new_network):
    network = new_network("span-pair")
    windows = training_windows(EXAMPLES, network.scheme).windows
    batch = network.scheme.batch(list(map(Item, windows)), np.random.default_rng(0))
    clean = network.loss(batch, network.stage)
    (gradient,) = torch.autograd.grad(clean, network.widths)
    pushed = adversarial_loss(lambda: network.loss(batch, network.stage), network.encoder.get_input_embeddings(), 0.3)
    assert pushed > clean == network.loss(batch, network.stage)
    torch.testing.assert_close(network.widths.grad, gradient)


@pytest.mark.parametrize(("soft_labels", "learned"), [(True, 0.7), (False, 1)])
def test_a_labels_confidence_is_learned_only_when_asked(soft_labels, learned, tiny_bert, tmp_path):
    unsure = replace(EXAMPLES[1], triplets=(replace(EXAMPLES[1].triplets[0], confidence=0.7),))
    settings = {**OVERFITTING, "encoder": tiny_bert, "dropout": 0, "soft_labels": soft_labels}
    run_job(Job([unsure], [unsure], settings), tmp_path / "model")
    (triplet,) = load(tmp_path / "model").extract(unsure.text)
    assert triplet.confidence == pytest.approx(learned, abs=0.05)


def test_calibration_lowers_the_confidence_of_a_model_that_dev_proves_wrong(tiny_bert, tmp_path):
    dev = [EXAMPLES[1], replace(EXAMPLES[1], triplets=())] * 20
    run_job(Job(EXAMPLES[1:2], dev, {**OVERFITTING, "encoder": tiny_bert, "calibrate": True}), tmp_path / "model")
    (triplet,) = load(tmp_path / "model").extract(EXAMPLES[1].text)
    assert triplet.confidence == pytest.approx(0.5, abs=0.05)
