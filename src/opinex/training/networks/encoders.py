"""Hugging Face encoders, by name or folder."""

import json
from typing import Any

import transformers
from transformers import AutoConfig, AutoModel, AutoTokenizer, PreTrainedModel

from opinex.errors import OpinexError
from opinex.text.pieces import PieceTokenizer
from opinex.types import Splitter

# All weights go into one ONNX file, which cannot pass 2 GiB.
_MAX_PARAMETERS = 500_000_000


def load_encoder(name: str, splitter: Splitter = "english") -> tuple[PreTrainedModel, PieceTokenizer]:
    # It would list every pre-training head that an encoder leaves behind.
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        tokenizer: Any = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        encoder = AutoModel.from_pretrained(name, trust_remote_code=False, dtype="float32")
        definition = tokenizer.backend_tokenizer.to_str()
    except (OSError, ValueError, AttributeError) as error:
        raise OpinexError(
            f"The encoder {name} cannot be loaded: {str(error).splitlines()[0]} "
            "Give a Hugging Face name (which needs the network once) or a folder with a model and its tokenizer."
        ) from None
    if encoder.config.is_encoder_decoder or encoder.num_parameters() > _MAX_PARAMETERS:
        raise OpinexError(f"{name} is no encoder of up to {_MAX_PARAMETERS:,} parameters. Choose one like BERT.")
    return _without_pooler(encoder), PieceTokenizer(definition, splitter)


def encoder_from_config(config: str) -> PreTrainedModel:
    """The encoder's shape, with untrained weights."""
    return _without_pooler(AutoModel.from_config(AutoConfig.for_model(**json.loads(config))))


def _without_pooler(encoder: Any) -> PreTrainedModel:
    if getattr(encoder, "pooler", None) is not None:
        encoder.pooler = None
    bare: PreTrainedModel = encoder
    return bare
