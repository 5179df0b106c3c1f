"""Loads py3langid's identifier. Unpacking its tables takes a second, so an unpacked copy is kept and mapped."""

import hashlib
import tempfile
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
_DIGESTS = "sha256.txt"


def load_identifier() -> Any:
    weights, priors, languages, moves, rows, features = _tables(MODEL_DIR / MODEL_FILE)
    # It indexes the last three byte by byte, which is slow on numpy's arrays.
    return LanguageIdentifier(
        weights, priors, languages.tolist(), moves.data, features.data, norm_probs=True, tk_row=rows.data
    )


def _tables(packed: Path) -> list[NDArray[Any]]:
    try:
        folder = user_cache_path("opinex", appauthor=False) / f"py3langid-{_digest(packed)[:8]}"
    except RuntimeError:
        # The user has no home folder, as in some containers.
        return _unpacked(packed)
    files = [folder / f"{name}.npy" for name in _TABLES]
    # A copy that is missing or damaged is made anew.
    with suppress(OSError):
        if (folder / _DIGESTS).read_bytes() == _digests(files):
            return [np.asarray(np.load(file, mmap_mode="r")) for file in files]
    tables = _unpacked(packed)
    # Without a cache folder that can be written, each run unpacks them.
    with suppress(OSError):
        _keep(tables, folder)
    return tables


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _digests(files: list[Path]) -> bytes:
    return "\n".join(map(_digest, files)).encode()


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
            np.save(draft, table)
        Path(scratch, _DIGESTS).write_bytes(_digests(drafts))
        for draft in (*drafts, Path(scratch, _DIGESTS)):
            draft.replace(folder / draft.name)
