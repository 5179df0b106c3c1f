"""Takes the word table and the tokenizer out of a bundled model, so that the package holds them once."""

from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from opinex.bundle import SHARED_TENSOR, TOKENIZER, WEIGHT_MAP, WORD_TABLE, Bundle, checksum

SHARED_FILES = [TOKENIZER, WORD_TABLE]
_TABLE = "word_embeddings.weight_quantized"


def lend_words(bundle: Bundle, graph_file: str) -> None:
    """Puts the word table into a file beside the graph, where other models can read it."""
    np.save(bundle.folder / WORD_TABLE, _taken_table(bundle.folder, graph_file, None))
    _list_files(bundle)


def share_words(bundle: Bundle, graph_file: str, lender: Path, rounding: tuple[float, int] | None = None) -> None:
    """The table was frozen in training, so the shared one holds the very values that the model learned with.

    `rounding` is the shared table's scale and zero point, where they are not those that export chose.
    """
    own = _taken_table(bundle.folder, graph_file, rounding)
    if not rounding and not np.array_equal(own, np.load(lender / WORD_TABLE)):
        raise ValueError(f"{bundle.folder} has another word table than {lender}.")
    (bundle.folder / TOKENIZER).unlink(missing_ok=True)
    bundle.manifest.shared, bundle.manifest.shared_with = SHARED_FILES, lender.name
    _list_files(bundle)


def _taken_table(folder: Path, graph_file: str, rounding: tuple[float, int] | None) -> np.ndarray:
    """Makes the table an input of the graph, and returns it."""
    model = onnx.load(folder / graph_file)
    (table,) = (each for each in model.graph.initializer if each.name.endswith(_TABLE))
    if rounding:
        stem, tensors = table.name.removesuffix("_quantized"), {each.name: each for each in model.graph.initializer}
        _set(tensors[f"{stem}_scale"], np.float32(rounding[0]))
        _set(tensors[f"{stem}_zero_point"], np.uint8(rounding[1]))
    for node in (node for loop in model.graph.node for node in loop.attribute[0].g.node):
        node.input[:] = [SHARED_TENSOR if name == table.name else name for name in node.input]
    model.graph.input.append(helper.make_tensor_value_info(SHARED_TENSOR, table.data_type, table.dims))
    if (weight_map := folder / WEIGHT_MAP).exists():
        weight_map.write_bytes(weight_map.read_bytes().replace(table.name.encode(), SHARED_TENSOR.encode()))
    values = numpy_helper.to_array(table)
    model.graph.initializer.remove(table)
    onnx.save(model, folder / graph_file)
    return values


def _set(tensor: TensorProto, value: np.generic) -> None:
    tensor.CopyFrom(numpy_helper.from_array(np.array(value).reshape(tensor.dims), tensor.name))


def _list_files(bundle: Bundle) -> None:
    manifest = bundle.manifest
    manifest.checksums |= dict.fromkeys(SHARED_FILES, 0)
    manifest.checksums = {name: checksum(bundle.path(name)) for name in sorted(manifest.checksums)}
    bundle.save_manifest()
