import os
import shutil
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings
from playwright.sync_api import expect, sync_playwright
from support import EXAMPLES, OVERFITTING, ROOT, V2_LINES, serving, written

import opinex
from opinex.bundle import BUNDLED, TOKENIZER
from opinex.text.pieces import PieceTokenizer

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")
# Only a failure waits this long, and the default is too short while other tests share the cores.
expect.set_options(timeout=30_000)

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium")
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
TINY = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
# Each process takes the next whole file, and a slow one that came last would leave the other core idle.
SLOW_FILES = ("test_docs.py", "test_ray.py", "test_training.py", "test_reproduce.py", "test_precision.py")


def pytest_collection_modifyitems(items):
    places = {name: place for place, name in enumerate(SLOW_FILES)}
    items.sort(key=lambda item: places.get(item.path.name, len(places)))


@pytest.fixture(scope="session")
def common_folder(tmp_path_factory):
    """A temporary folder that all the processes of this run share."""
    own = tmp_path_factory.getbasetemp()
    return own.parent if "PYTEST_XDIST_WORKER" in os.environ else own


@pytest.fixture(scope="session")
def extractor():
    return opinex.load()


@pytest.fixture(scope="session")
def tokenizer():
    return PieceTokenizer((BUNDLED / TOKENIZER).read_text(encoding="utf-8"))


@pytest.fixture
def labels(tmp_path):
    return written(tmp_path / "labels.txt", "\n".join(V2_LINES))


def _save_encoder(folder, model_type, backend, **config):
    import torch
    from transformers import AutoConfig, AutoModel, PreTrainedTokenizerFast

    torch.manual_seed(0)
    torch.set_num_threads(1)
    shape = AutoConfig.for_model(model_type, vocab_size=backend.get_vocab_size(), **TINY, **config)
    AutoModel.from_config(shape).save_pretrained(folder)
    PreTrainedTokenizerFast(tokenizer_object=backend).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    """An untrained BERT with the real vocabulary, so that no test needs the network."""
    from tokenizers import Tokenizer

    return _save_encoder(tmp_path_factory.mktemp("bert"), "bert", Tokenizer.from_file(str(BUNDLED / TOKENIZER)))


@pytest.fixture(scope="session")
def tiny_roberta(tmp_path_factory):
    """Byte-level pieces, other special pieces and no segments."""
    from tokenizers import ByteLevelBPETokenizer, Tokenizer, processors

    pieces = ByteLevelBPETokenizer()
    pieces.train_from_iterator(V2_LINES, vocab_size=320, special_tokens=["<s>", "<pad>", "</s>"], show_progress=False)
    backend = Tokenizer.from_str(pieces.to_str())
    backend.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    return _save_encoder(tmp_path_factory.mktemp("roberta"), "roberta", backend, type_vocab_size=1)


@pytest.fixture(scope="session")
def trained(tiny_bert, common_folder):
    """The folder of a tiny model of an architecture, which has learned EXAMPLES by heart."""
    from opinex.training.job import Job
    from opinex.training.trainer import run_job

    def folder_of(arch):
        folder = common_folder / f"trained-{arch}" / "model"
        folder.parent.mkdir(exist_ok=True)
        with FileLock(folder.parent.with_suffix(".lock")):
            if not folder.exists():
                run_job(Job(EXAMPLES, EXAMPLES, {"arch": arch, "encoder": tiny_bert, **OVERFITTING}), folder)
        return folder

    return folder_of


@pytest.fixture(scope="session")
def new_network(tiny_bert):
    from opinex.schemes import SCHEMES
    from opinex.training.networks import network_for
    from opinex.training.networks.encoders import load_encoder

    def build(arch, encoder=tiny_bert, **options):
        model, pieces = load_encoder(encoder)
        return network_for(model, SCHEMES[arch](SCHEMES[arch].options_type(**options), pieces)).eval()

    return build


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        if not CHROMIUM and not Path(playwright.chromium.executable_path).exists():
            pytest.skip("Chromium is not installed; `make test` installs it")
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest.fixture(scope="module")
def server():
    with serving() as running:
        yield running


@pytest.fixture
def beside_examples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
