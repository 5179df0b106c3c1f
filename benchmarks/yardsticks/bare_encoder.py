"""Prints the sentences a second of the bundled model's encoder alone, on a file of sentences tokenised beforehand."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx

from opinex.bundle import BUNDLED, Bundle
from opinex.runtime.sessions import Sessions
from opinex.runtime.workers import usable_cores
from opinex.schemes import scheme_of
from opinex.schemes.base import Item
from opinex.text.windows import windows_of
from opinex.types import Example


def without_heads(bundle: Bundle) -> Bundle:
    model = onnx.load(bundle.path("spans.onnx"))
    # The heads begin where each word's vector is gathered from the encoder's output.
    hidden = [node.input[0] for node in model.graph.node if node.op_type == "GatherElements"][-1]
    model.graph.value_info.append(onnx.helper.make_tensor_value_info(hidden, onnx.TensorProto.FLOAT, [None] * 3))
    encoder = onnx.utils.Extractor(model).extract_model(["input_ids", "attention_mask"], [hidden])
    return replace(bundle, contents={"spans.onnx": encoder.SerializeToString()})


def rate(sentences: list[str]) -> float:
    bundle = Bundle.open(BUNDLED)
    scheme, random = scheme_of(bundle), np.random.default_rng(0)
    windows = [window for text in sentences for window in windows_of(Example(text), scheme.tokenizer)]
    inputs = [scheme.batch([Item(window)], random) for window in windows]
    run = Sessions(without_heads(bundle), ("spans",))
    start = time.perf_counter()
    with ThreadPoolExecutor(usable_cores()) as pool:
        list(pool.map(lambda arrays: len(run("spans", arrays)), inputs))
    return len(sentences) / (time.perf_counter() - start)


if __name__ == "__main__":
    print(rate(Path(sys.argv[1]).read_text(encoding="utf-8").splitlines()))
