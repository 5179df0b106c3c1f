"""Takes the word table and the tokenizer out of a bundled model, so that the package holds them once."""

import shutil
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

from opinex.bundle import SHARED_TENSOR, SHARED_WORDS, TOKENIZER, WEIGHT_MAP, WORD_TABLE, Bundle, checksum
from recipes.multilingual.words import SCALE, ZERO_POINT

SHARED_FILES = [TOKENIZER, WORD_TABLE]
_TABLE = "word_embeddings.weight"


def ship_words(encoder: Path) -> None:
    SHARED_WORDS.mkdir(exist_ok=True)
    for name in SHARED_FILES:
        shutil.copyfile(encoder / name, SHARED_WORDS / name)


def share_words(bundle: Bundle, graph_file: str) -> None:
    """The table was frozen in training, so the shared one holds the very values that the model learned with."""
    folder, manifest = bundle.folder, bundle.manifest
    model = onnx.load(folder / graph_file)
    (table,) = (each for each in model.graph.initializer if each.name.endswith(f"{_TABLE}_quantized"))
    stem = table.name.removesuffix("_quantized")
    rounding = {f"{stem}_scale": np.float32(SCALE), f"{stem}_zero_point": np.uint8(ZERO_POINT)}
    for tensor in model.graph.initializer:
        if tensor.name in rounding:
            tensor.CopyFrom(numpy_helper.from_array(np.array(rounding[tensor.name]).reshape(tensor.dims), tensor.name))
    for node in (node for loop in model.graph.node for node in loop.attribute[0].g.node):
        node.input[:] = [SHARED_TENSOR if name == table.name else name for name in node.input]
    model.graph.input.append(helper.make_tensor_value_info(SHARED_TENSOR, table.data_type, table.dims))
    if (weight_map := folder / WEIGHT_MAP).exists():
        weight_map.write_bytes(weight_map.read_bytes().replace(table.name.encode(), SHARED_TENSOR.encode()))
    model.graph.initializer.remove(table)
    onnx.save(model, folder / graph_file)
    (folder / TOKENIZER).unlink(missing_ok=True)
    manifest.shared = SHARED_FILES
    manifest.checksums |= dict.fromkeys(SHARED_FILES, 0)
    manifest.checksums = {name: checksum(bundle.path(name)) for name in sorted(manifest.checksums)}
    bundle.save_manifest()
