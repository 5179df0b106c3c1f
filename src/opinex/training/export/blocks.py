"""Rewrites a graph to take a list of batches, and to put them all through one block of layers before the next.

One sentence alone spends much of its time waiting for weights, which do not fit the processor's cache. A block's
weights do, and each batch still gets the very arithmetic that it would get alone.
"""

from collections.abc import Iterable, Iterator
from math import prod

from onnx import GraphProto, NodeProto, ValueInfoProto, helper

from opinex.runtime.sessions import LIST_PREFIX

# Half a layer of a small encoder, which fits a core's own cache.
_BLOCK_WEIGHTS = 500_000


def loop_by_block(graph: GraphProto) -> None:
    constant, varying = _split_off_constant(graph)
    blocks = list(_blocks(varying, graph))
    declared = {value.name: value for value in (*graph.input, *graph.output)}
    # The values that exist as lists by the time a block runs.
    available = [value.name for value in graph.input]
    loops = []
    for index, block in enumerate(blocks):
        read_here = _read_by(block)
        read_later = _read_by(node for later in blocks[index + 1 :] for node in later)
        inputs = [name for name in available if name in read_here]
        outputs = [name for name in _written_by(block) if name in read_later or name in declared]
        body = helper.make_graph(
            [*_leading_to(read_here, constant), *block],
            f"block_{index}",
            _described(inputs, declared),
            _described(outputs, declared),
        )
        loops.append(helper.make_node("SequenceMap", _as_lists(inputs), _as_lists(outputs), name=body.name, body=body))
        available += outputs
    del graph.node[:]
    del graph.value_info[:]
    graph.node.extend(loops)
    for value in declared.values():
        element_type = value.type.tensor_type.elem_type
        value.CopyFrom(helper.make_tensor_sequence_value_info(LIST_PREFIX + value.name, element_type, None))


def _read_by(nodes: Iterable[NodeProto]) -> set[str]:
    return {name for node in nodes for name in node.input}


def _written_by(nodes: Iterable[NodeProto]) -> list[str]:
    """An optional output that a node leaves out has an empty name."""
    return [name for node in nodes for name in node.output if name]


def _described(names: list[str], declared: dict[str, ValueInfoProto]) -> list[ValueInfoProto]:
    """ONNX Runtime works out the types of the values that pass between blocks."""
    return [declared.get(name, ValueInfoProto(name=name)) for name in names]


def _as_lists(names: list[str]) -> list[str]:
    return [LIST_PREFIX + name for name in names]


def _split_off_constant(graph: GraphProto) -> tuple[list[NodeProto], list[NodeProto]]:
    """The nodes that depend on no input, and the others."""
    varies = {value.name for value in graph.input}
    constant, varying = [], []
    for node in graph.node:
        if varies.isdisjoint(node.input):
            constant.append(node)
        else:
            varying.append(node)
            varies.update(node.output)
    return constant, varying


def _leading_to(names: set[str], nodes: list[NodeProto]) -> list[NodeProto]:
    wanted, found = set(names), []
    for node in reversed(nodes):
        if wanted.intersection(node.output):
            wanted.update(node.input)
            found.append(node)
    return found[::-1]


def _blocks(nodes: list[NodeProto], graph: GraphProto) -> Iterator[list[NodeProto]]:
    """Cut after a norm, where no fusion of operators is lost and little has to be handed on."""
    sizes = {tensor.name: prod(tensor.dims) for tensor in graph.initializer}
    block: list[NodeProto] = []
    for node in nodes:
        block.append(node)
        weights = (sizes.get(name, 0) for each in block for name in each.input)
        if node.op_type == "LayerNormalization" and sum(weights) >= _BLOCK_WEIGHTS:
            yield block
            block = []
    if block:
        yield block
