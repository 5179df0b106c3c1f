"""Prints the sentences a second of PyABSA 2.4.2's ASTE network on BERT-base. Run it where PyABSA is installed.

Only the forward pass is timed, with untrained heads. Its parser and its decoder are left out, in its favour.
"""

import importlib.util
import runpy
import time
from pathlib import Path
from typing import Any

import torch

BATCHES = 4


class EnglishDefaults(dict[str, Any]):
    """Its configuration is read both as attributes and with `get`."""

    __getattr__ = dict.__getitem__


def network_class() -> Any:
    # Loaded from its file, since importing the package goes to the network.
    package = importlib.util.find_spec("pyabsa")
    if not package or not package.origin:
        raise SystemExit("PyABSA is not installed here: pip install pyabsa==2.4.2")
    source = Path(package.origin).parent / "tasks/AspectSentimentTripletExtraction/models/model.py"
    return runpy.run_path(str(source))["EMCGCN"]


def rate() -> float:
    config = EnglishDefaults(
        pretrained_bert="bert-base-uncased",
        device="cpu",
        batch_size=16,
        max_seq_len=80,
        hidden_dim=768,
        gcn_dim=300,
        output_dim=10,
        num_layers=1,
        pooling="avg",
        emb_dropout=0.5,
        # These tables are only looked up, so their sizes cost no time.
        **{f"{table}_size": 2 for table in ("post", "deprel", "postag", "synpost")},
    )
    network = network_class()(config).eval()
    # It pads every sentence to `max_seq_len`, so what the sentences say makes no difference.
    shape = config.batch_size, config.max_seq_len
    pairs = torch.ones(*shape, config.max_seq_len, dtype=torch.long)
    inputs = {f"word_pair_{name}": pairs for name in ("position", "deprel", "pos", "synpost")}
    inputs |= {"token_ids": torch.ones(shape, dtype=torch.long), "masks": torch.ones(shape)}
    with torch.no_grad():
        network(inputs)
        start = time.perf_counter()
        for _ in range(BATCHES):
            network(inputs)
    return BATCHES * config.batch_size / (time.perf_counter() - start)


if __name__ == "__main__":
    print(rate())
