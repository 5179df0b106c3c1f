"""Trims the multilingual encoder's word table to the pieces that our languages use, and rounds it to eight bits."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
import regex
import torch
import wordfreq
from numpy.typing import NDArray
from tokenizers import Tokenizer
from transformers import PreTrainedTokenizerFast

from opinex.bundle import SHARED_WORDS, TOKENIZER, WORD_TABLE, Bundle
from opinex.training.networks.encoders import load_encoder
from recipes.sharing import SHARED_FILES, share_words

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
PIECES = 98_000
# A stored value stands for (value - ZERO_POINT) * SCALE.
ZERO_POINT, SCALE = 128, 1 / 192
# wordfreq's names: Croatian is "sh" and Norwegian "nb". It has no Thai.
WORD_LISTS = "en ar ca zh sh cs da nl fr de hi id it ja ko nb pl pt ru sk es sv tr uk vi".split()
_WORDS_PER_LANGUAGE = 60_000
_ENGLISH_WEIGHT = 10
# Word lists say little about scripts without spaces, so these keep the pieces that the tokenizer finds likeliest.
_PIECES_OF_SCRIPT = {r"\p{Thai}": 3_400, r"\p{Han}": 7_000, r"[\p{Hiragana}\p{Katakana}]": 3_200, r"\p{Hangul}": 2_600}
_SINGLE = regex.compile(
    r"▁?[\p{Latin}\p{Cyrillic}\p{Arabic}\p{Devanagari}\p{Thai}\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}"
    r"\p{Common}\p{Inherited}]|▁?[\p{P}\p{S}]+|▁?\d\d"
)


def kept_pieces(definition: str) -> list[int]:
    """Special pieces and single characters, so that any word can be spelled, and then the commonest pieces."""
    tokenizer, described = Tokenizer.from_str(definition), json.loads(definition)
    tokenizer.no_padding()
    vocabulary = described["model"]["vocab"]
    use = np.zeros(len(vocabulary))
    for language in WORD_LISTS:
        words = wordfreq.top_n_list(language, _WORDS_PER_LANGUAGE)
        frequencies = wordfreq.get_frequency_dict(language)
        weight = _ENGLISH_WEIGHT if language == "en" else 1
        for typed, share in ((words, 1.0), ([word.capitalize() for word in words], 1 if language == "de" else 0.1)):
            for word, encoded in zip(words, tokenizer.encode_batch_fast(typed, add_special_tokens=False), strict=True):
                use[encoded.ids] += weight * share * frequencies[word]
    likeliest = sorted(range(len(vocabulary)), key=lambda index: -vocabulary[index][1])
    for script, count in _PIECES_OF_SCRIPT.items():
        pattern = regex.compile(script)
        longer = [index for index in likeliest if len(vocabulary[index][0]) > 1]
        use[[index for index in longer if pattern.search(vocabulary[index][0])][:count]] = np.inf
    use[[index for index, (piece, _) in enumerate(vocabulary) if _SINGLE.fullmatch(piece)]] = np.inf
    use[[token["id"] for token in described["added_tokens"]]] = np.inf
    return sorted(np.argsort(-use, kind="stable")[:PIECES].tolist())


def trimmed_tokenizer(definition: str, kept: list[int]) -> str:
    described: dict[str, Any] = json.loads(definition)
    vocabulary = described["model"]["vocab"]
    described["model"]["vocab"] = [[vocabulary[index][0], round(vocabulary[index][1], 2)] for index in kept]
    for token in described["added_tokens"]:
        token["id"] = kept.index(token["id"])
    return json.dumps({**described, "padding": None, "truncation": None}, ensure_ascii=False, separators=(",", ":"))


def rounded(table: NDArray[np.float32]) -> NDArray[np.uint8]:
    return np.asarray((np.rint(table / SCALE) + ZERO_POINT).clip(0, 255), dtype=np.uint8)


def write_encoder(folder: Path) -> None:
    """An encoder folder for `opinex train`, with the rounded table both in its weights and as a file."""
    encoder, original = load_encoder(ENCODER)
    kept = kept_pieces(original.definition)
    table = rounded(encoder.get_input_embeddings().state_dict()["weight"].numpy()[kept])
    values = (torch.from_numpy(table).float() - ZERO_POINT) * SCALE
    encoder.set_input_embeddings(torch.nn.Embedding.from_pretrained(values))
    encoder.config.vocab_size = len(kept)
    unfinished = folder.with_suffix(".partial")
    encoder.save_pretrained(unfinished)
    definition = trimmed_tokenizer(original.definition, kept)
    PreTrainedTokenizerFast(tokenizer_object=Tokenizer.from_str(definition)).save_pretrained(unfinished)
    (unfinished / TOKENIZER).write_text(definition, encoding="utf-8")
    np.save(unfinished / WORD_TABLE, table)
    unfinished.rename(folder)


def ship_words(encoder: Path) -> None:
    SHARED_WORDS.mkdir(exist_ok=True)
    for name in SHARED_FILES:
        shutil.copyfile(encoder / name, SHARED_WORDS / name)


def use_shipped_words(bundle: Bundle, graph_file: str) -> None:
    share_words(bundle, graph_file, SHARED_WORDS, (SCALE, ZERO_POINT))
