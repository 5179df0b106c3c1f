"""Prints the sentences a second of the bundled model's encoder alone, on a file of sentences tokenised beforehand."""

import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx

from opinex.bundle import BUNDLED, ENCODER_CONFIG, Bundle
from opinex.runtime.predictor import WINDOWS_PER_GROUP
from opinex.runtime.sessions import Sessions
from opinex.runtime.workers import usable_cores
from opinex.schemes import scheme_of
from opinex.schemes.base import Item
from opinex.text.windows import windows_of
from opinex.types import Example


def without_heads(bundle: Bundle) -> Bundle:
    model = onnx.load(bundle.path("spans.onnx"))
    # A block ends with a layer's norm, so the heads are the last block. They read the encoder's output last.
    heads = model.graph.node.pop()
    layers = sum(node.op_type == "Softmax" for block in model.graph.node for node in block.attribute[0].g.node)
    if layers != json.loads(bundle.text(ENCODER_CONFIG))["num_hidden_layers"]:
        raise SystemExit("The last block holds more than the heads.")
    del model.graph.output[:]
    model.graph.output.append(
        onnx.helper.make_tensor_sequence_value_info(heads.input[-1], onnx.TensorProto.FLOAT, None)
    )
    return replace(bundle, contents={"spans.onnx": model.SerializeToString()})


def rate(sentences: list[str]) -> float:
    bundle = Bundle.open(BUNDLED)
    scheme, random = scheme_of(bundle), np.random.default_rng(0)
    windows = [window for text in sentences for window in windows_of(Example(text), scheme.tokenizer)]
    inputs = [scheme.batch([Item(window)], random) for window in windows]
    groups = [inputs[start : start + WINDOWS_PER_GROUP] for start in range(0, len(inputs), WINDOWS_PER_GROUP)]
    sessions = Sessions(without_heads(bundle), ("spans",))
    start = time.perf_counter()
    with ThreadPoolExecutor(usable_cores()) as pool:
        list(pool.map(lambda group: len(sessions.each("spans", group)), groups))
    return len(sentences) / (time.perf_counter() - start)


if __name__ == "__main__":
    print(rate(Path(sys.argv[1]).read_text(encoding="utf-8").splitlines()))
