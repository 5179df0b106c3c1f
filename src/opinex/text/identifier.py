"""Loads py3langid's identifier. Unpacking its tables takes a second, so an unpacked copy is kept and mapped."""

import os
import tempfile
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path
from py3langid.langid import MODEL_DIR, MODEL_FILE, LanguageIdentifier
from py3langid.modelio import load_model

from opinex.errors import OpinexError

# In the order of `load_model`.
_TABLES = ("weights", "priors", "languages", "moves", "rows", "features")


def load_identifier() -> Any:
    weights, priors, languages, moves, rows, features = _tables(MODEL_DIR / MODEL_FILE)
    # It indexes the last three byte by byte, which is slow on numpy's arrays.
    return LanguageIdentifier(
        weights, priors, languages.tolist(), moves.data, features.data, norm_probs=True, tk_row=rows.data
    )


def _tables(packed: Path) -> list[NDArray[Any]]:
    folder = user_cache_path("opinex", appauthor=False) / f"py3langid-{zlib.crc32(packed.read_bytes()):08x}"
    # A copy that is missing or cut short is made anew.
    with suppress(OSError, ValueError, EOFError):
        return [np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r")) for name in _TABLES]
    tables = _unpacked(packed)
    # Without a home folder that can be written, each run unpacks them.
    with suppress(OSError):
        _keep(tables, folder)
    return tables


def _unpacked(packed: Path) -> list[NDArray[Any]]:
    try:
        return [np.asarray(table) for table in load_model(packed)]
    except OSError as error:
        raise OpinexError(
            f"The language identifier could not be unpacked ({error.strerror}). It needs 70 MB in the "
            "temporary folder: set TMPDIR to one with room, or name the texts' language with `language=`."
        ) from None


def _keep(tables: list[NDArray[Any]], folder: Path) -> None:
    """A file gets its name only once it is whole, since other processes may be reading or writing the same."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        drafts = [Path(scratch, f"{name}.npy") for name in _TABLES]
        for draft, table in zip(drafts, tables, strict=True):
            with draft.open("wb") as file:
                np.save(file, table)
                file.flush()
                os.fsync(file.fileno())
        for draft in drafts:
            draft.replace(folder / draft.name)
