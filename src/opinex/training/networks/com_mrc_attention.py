"""Figure 4 of COM-MRC: what the query attends to, with and without the other aspects masked."""

from dataclasses import dataclass

import numpy as np
import torch

from opinex.bundle import Bundle
from opinex.errors import OpinexError
from opinex.schemes.base import Array
from opinex.schemes.com_mrc import QUERIES
from opinex.schemes.com_mrc_contexts import Masked
from opinex.text.segments import span_over
from opinex.text.windows import Window, windows_of
from opinex.training.export.model_folder import read_network
from opinex.training.networks.com_mrc import ComMrcNetwork
from opinex.types import Example, WordRange


@dataclass(frozen=True)
class Panel:
    """`weights[row, column]` is the attention from the aspect, or a word of the query, to a word of the text."""

    title: str
    masked_words: frozenset[int]
    weights: Array


@dataclass(frozen=True)
class AttentionFigure:
    caption: str
    rows: list[str]
    columns: list[str]
    panels: list[tuple[Panel, Panel]]


def attention_figure(bundle: Bundle, text: str, layer: int | None, head: int | None) -> AttentionFigure:
    """One pair of panels per aspect found. `layer` and `head` count from 1; the default is the last layer's mean."""
    network = read_network(bundle)
    if not isinstance(network, ComMrcNetwork):
        raise OpinexError(f"{bundle.folder} is a {bundle.manifest.arch} model. Give `model=` a com-mrc one.")
    config = network.encoder.config
    layer = layer or config.num_hidden_layers
    if layer > config.num_hidden_layers or (head or 0) > config.num_attention_heads:
        raise OpinexError(
            f"The encoder has {config.num_hidden_layers} layers of {config.num_attention_heads} heads. Choose one."
        )
    windows = list(windows_of(Example(text, one_sentence=True), network.scheme.tokenizer))
    if len(windows) != 1:
        raise OpinexError("The picture shows one sentence. Give `text=` one of up to about 100 words.")
    (window,) = windows
    aspects = sorted({triplet.aspect for triplet in network.scheme.predict(windows, network.run)[0] if triplet.aspect})
    if not aspects:
        raise OpinexError("The model finds no aspect in this sentence, so there is nothing to mask. Try another.")
    network.encoder.set_attn_implementation("eager")

    def panel(title: str, aspect: WordRange, masked: list[WordRange]) -> Panel:
        words = frozenset(word for first, last in masked for word in range(first, last + 1))
        return Panel(title, words, _word_attention(network, window, aspect, Masked(masked), layer, head))

    panels = [
        (
            panel(f"{name}: later aspects visible", aspect, aspects[:rank]),
            panel(f"{name}: all other aspects masked", aspect, aspects[:rank] + aspects[rank + 1 :]),
        )
        for rank, aspect in enumerate(aspects)
        for name in [span_over(aspect, window.words, text).text]
    ]
    return AttentionFigure(
        f"Layer {layer}, {f'head {head}' if head else 'mean of all heads'}",
        ["(the aspect)", *QUERIES[network.scheme.options.query].split()],
        [text[start:end] for start, end in window.words],
        panels,
    )


def _word_attention(
    network: ComMrcNetwork, window: Window, aspect: WordRange, masked: Masked, layer: int, head: int | None
) -> Array:
    scheme = network.scheme
    given = network.tensors(scheme.inputs([(window, masked)]))
    with torch.inference_mode():
        output = network.encoder(
            input_ids=given["input_ids"],
            attention_mask=given["attention_mask"],
            output_attentions=True,
            **network.segments(given["token_type_ids"]),
        )
    heads = output.attentions[layer - 1][0].numpy()
    by_piece = heads[head - 1] if head else heads.mean(axis=0)
    query = [scheme.tokenizer.opening, *map(scheme.tokenizer.word, QUERIES[scheme.options.query].split())]
    column_starts = np.cumsum([0, *map(len, window.pieces)])[:-1]
    row_starts = [len(scheme.prompt) + column_starts[aspect[0]], *np.cumsum(list(map(len, query)))[:-1]]
    in_sentence = by_piece[row_starts, len(scheme.prompt) : len(scheme.prompt) + window.piece_count]
    return np.add.reduceat(in_sentence, column_starts, axis=1)
