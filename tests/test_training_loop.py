"""The epochs on their own, without the export: observers, averaged weights and checkpoints."""

import hashlib
from dataclasses import replace

import pytest
import torch
from support import EXAMPLES

from opinex.errors import OpinexError
from opinex.training.job import Job, Setup
from opinex.training.loop import epochs, hardware
from opinex.training.loop.batches import training_windows
from opinex.training.loop.epochs import CHECKPOINT, Loop
from opinex.training.loop.identity import Identity
from opinex.training.loop.workspace import Workspace
from opinex.training.settings import Settings

BRIEFLY = {"arch": "sbn", "epochs": 4, "batch_size": 3, "precision": "fp32", "encoder_rate": 3e-3}


@pytest.fixture
def new_loop(new_network, tmp_path):
    """A run of two steps an epoch, which goes on from its checkpoint if it has one."""

    def build(name="run", observer=None, **values):
        settings = Settings.of(BRIEFLY | values)
        torch.manual_seed(0)
        network, workspace = new_network("sbn"), Workspace(tmp_path / name)
        workspace.folder.mkdir(exist_ok=True)
        windows = training_windows(EXAMPLES, network.scheme).windows
        identity = Identity(Job(EXAMPLES, EXAMPLES, {}), Setup(EXAMPLES, EXAMPLES, settings))
        loop = Loop(network, windows, EXAMPLES, settings.trainer, workspace, identity, observer)
        if workspace.has(CHECKPOINT):
            loop.restore()
        return loop

    return build


@pytest.fixture
def interrupt(new_loop):
    """Leaves the checkpoint of a run that was stopped in its third epoch, and returns its workspace."""

    def run(**values):
        loop = new_loop(checkpoint_seconds=0, **values)
        step = loop._step

        def until_stopped(items, epoch):
            if loop.progress.step == 5:
                raise KeyboardInterrupt
            return step(items, epoch)

        loop._step = until_stopped
        with pytest.raises(KeyboardInterrupt):
            loop.run()
        return loop.workspace

    return run


def weights(loop):
    return torch.nn.utils.parameters_to_vector(loop.network.parameters()).detach().clone()


def dev_says(monkeypatch, *scores):
    remaining = iter(scores)
    monkeypatch.setattr(epochs, "threshold_and_f1", lambda *_: (0.5, next(remaining)))


def test_an_observer_changes_nothing_even_if_it_draws_random_numbers(new_loop):
    def observer(predict):
        torch.rand(100)
        return {"texts": len(predict(EXAMPLES[:2]))}

    plain, observed = new_loop("plain"), new_loop("observed", observer)
    assert [entry | {"texts": 2} for entry in plain.run().history] == observed.run().history
    assert torch.equal(weights(plain), weights(observed))


def test_the_mean_is_scored_and_kept_while_training_goes_on_from_the_plain_weights(new_loop, monkeypatch):
    ends, means = [], []
    plain = new_loop("plain", lambda _: ends.append(weights(plain)) or {})
    losses = [entry["loss"] for entry in plain.run().history]
    dev_says(monkeypatch, 10, 30, 20)
    averaged = new_loop("averaged", lambda _: means.append(weights(averaged)) or {}, average_from_epoch=2)
    progress = averaged.run()
    assert [entry["loss"] for entry in progress.history] == losses
    torch.testing.assert_close(means, [torch.stack(ends[1:last]).mean(0) for last in (2, 3, 4)])
    assert progress.best_epoch == 3
    assert torch.equal(weights(averaged), means[1])


def test_the_mean_and_the_observations_survive_a_resume(new_loop, interrupt):
    values = {"average_from_epoch": 1, "observer": lambda predict: {"found": repr(predict(EXAMPLES))}}
    interrupt(**values)
    resumed, whole = new_loop(**values), new_loop("whole", **values)
    assert resumed.progress.step == 5
    assert resumed.run().history == whole.run().history
    assert torch.equal(weights(resumed), weights(whole))


def test_an_epoch_that_was_lost_with_the_run_does_not_replace_the_checkpoints_best(new_loop, interrupt, monkeypatch):
    dev_says(monkeypatch, 10, 50, 60, 70, 20, 30)
    workspace = interrupt()
    assert {path.stem for path in workspace.folder.iterdir()} == {CHECKPOINT, "epoch-2"}
    lost = new_loop(checkpoint_seconds=1e9)
    second_epoch = workspace.load("epoch-2")
    assert lost.run().best_epoch == 4
    resumed = new_loop()
    assert resumed.run().best_epoch == 2
    torch.testing.assert_close(dict(resumed.network.state_dict()), second_epoch, rtol=0, atol=0)


def test_averaging_cannot_begin_after_the_last_epoch():
    with pytest.raises(OpinexError, match="average_from_epoch is 5, but the last epoch is 4"):
        Settings.of(BRIEFLY | {"average_from_epoch": 5})


@pytest.mark.parametrize(
    ("processor", "precision", "recorded"),
    [
        ("Old", "bf16", "Old, 1 thread, bf16"),
        ("New", "fp32", "Old, 1 thread, bf16 (5 of 8 steps); New, 1 thread, fp32 (3 of 8 steps)"),
    ],
)
def test_only_a_new_processor_gets_a_new_precision(processor, precision, recorded, new_loop, interrupt, monkeypatch):
    monkeypatch.setattr(torch, "get_num_threads", lambda: 1)
    monkeypatch.setattr(hardware, "processor_name", lambda _: "Old")
    monkeypatch.setattr(hardware, "precision_for", lambda *_: "bf16")
    interrupt(precision="auto")
    monkeypatch.setattr(hardware, "processor_name", lambda _: processor)
    monkeypatch.setattr(hardware, "precision_for", lambda *_: "fp32")
    resumed = new_loop(precision="auto")
    assert (resumed.run().hardware_used(), resumed.network.precision) == (recorded, precision)


@pytest.mark.parametrize(("device", "described"), [("mps", "Apple GPU (mps), fp32"), ("xpu:1", "xpu device, fp32")])
def test_an_accelerator_is_not_recorded_as_the_cpu(device, described):
    assert hardware.describe(torch.device(device), "fp32") == described


def test_a_checkpoint_from_before_a_setting_resumes_only_under_its_default(new_loop, interrupt, monkeypatch):
    dev_says(monkeypatch, 10, 50, 20, 30)
    workspace = interrupt()
    (workspace.folder / "epoch-2.pt").rename(workspace.folder / "best.pt")
    state = workspace.load(CHECKPOINT)
    del state["average"], state["progress"]["processor"], state["progress"]["steps_by_hardware"]
    for setting in ("splitter", "separation_weight", "average_from_epoch", "threshold_smoothing"):
        del state["progress"]["identity"][setting]
    workspace.save(CHECKPOINT, state)
    with pytest.raises(OpinexError, match=r"differs in average_from_epoch, separation_weight\."):
        new_loop(average_from_epoch=2, separation_weight=0.5)
    resumed = new_loop()
    assert resumed.run().best_epoch == 2
    assert resumed.progress.hardware_used().startswith("an unrecorded device, fp32 (5 of 8 steps); ")


def test_the_data_of_a_release_1_checkpoint_is_recognised():
    as_release_1_spelled_it = (
        "([Example(text='Battery life is really short .', triplets=(Triplet("
        "aspect=Span(text='Battery life', start=0, end=12), opinion=Span(text='really short', start=16, end=28), "
        "sentiment='negative', confidence=1.0),), pretokenised=True, one_sentence=True, style='word')], [])"
    )
    saved = {"the data": hashlib.sha256(as_release_1_spelled_it.encode()).hexdigest()}
    for example, differences in ((EXAMPLES[1], []), (EXAMPLES[0], ["the data"])):
        in_start_style = Setup([replace(example, style="phrase")], [], Settings.of({}))
        assert Identity(Job([example], None, {}), in_start_style).differences(saved) == differences
