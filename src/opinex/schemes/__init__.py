"""The numpy half of each architecture."""

from typing import Any

import msgspec

from opinex.bundle import MANIFEST, TOKENIZER, Bundle, damaged
from opinex.errors import OpinexError
from opinex.schemes.base import Scheme
from opinex.schemes.com_mrc import ComMrc
from opinex.schemes.sbn import Sbn
from opinex.schemes.span_pair import SpanPair
from opinex.text.pieces import PieceTokenizer

DEFAULT_ARCH = "span-pair"
SCHEMES: dict[str, type[Scheme[Any]]] = {"span-pair": SpanPair, "com-mrc": ComMrc, "sbn": Sbn}


def scheme_of(bundle: Bundle) -> Scheme[Any]:
    arch = bundle.manifest.arch
    if arch not in SCHEMES:
        raise OpinexError(
            f"{bundle.folder} has the architecture {arch!r}, and this opinex knows {', '.join(SCHEMES)}. "
            "Upgrade opinex to use it."
        )
    try:
        options = msgspec.convert(bundle.manifest.options, SCHEMES[arch].options_type)
    except msgspec.ValidationError as error:
        raise damaged(bundle.folder, f"the options in {MANIFEST} cannot be read ({error})") from None
    return SCHEMES[arch](options, PieceTokenizer(bundle.text(TOKENIZER), bundle.manifest.splitter))
