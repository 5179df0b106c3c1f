"""The model folder: a manifest, a tokenizer, an encoder configuration and ONNX graphs."""

import io
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from opinex.errors import OpinexError
from opinex.model_folders import BUNDLED as BUNDLED
from opinex.model_folders import FAST as FAST
from opinex.model_folders import MEANING as MEANING
from opinex.model_folders import MODELS as MODELS
from opinex.model_folders import MULTILINGUAL as MULTILINGUAL
from opinex.model_folders import SHARED_WORDS as SHARED_WORDS
from opinex.model_folders import TOKENIZER as TOKENIZER
from opinex.types import Splitter

FORMAT_VERSION = 3
WORD_TABLE = "words.npy"
SHARED_TENSOR = "shared_words"
MANIFEST = "manifest.json"
ENCODER_CONFIG = "encoder.json"
WEIGHT_MAP = "weights.json"
RUN_RECORD = "run.json"

_FileName = Annotated[str, msgspec.Meta(pattern=r"^\w[\w.-]*$")]
_Share = Annotated[float, msgspec.Meta(ge=0, le=1)]


class _Versioned(msgspec.Struct):
    format_version: int


class Cutoff(msgspec.Struct, frozen=True):
    """How a style's confidences are calibrated, and the calibrated confidence from which a triplet is kept."""

    threshold: _Share
    calibration: tuple[float, float] | None = None


class Manifest(_Versioned, kw_only=True):
    """`threshold` and `calibration` serve every style that `by_style` does not list. Format 1 lists none.

    `shared` lists the files that lie in the bundled folder `shared_with`. Only bundled models have any.
    """

    name: str
    arch: str
    encoder: str
    options: dict[str, Any]
    threshold: _Share
    calibration: tuple[float, float] | None = None
    by_style: dict[str, Cutoff] = {}
    quantised: bool
    training_data: list[str]
    dev_scores: dict[str, dict[str, float]]
    checksums: dict[_FileName, int]
    splitter: Splitter = "english"
    shared: list[_FileName] = []
    shared_with: _FileName = SHARED_WORDS.name

    def cutoff(self, style: str | None) -> Cutoff:
        return self.by_style.get(style or "", Cutoff(self.threshold, self.calibration))


@dataclass(frozen=True)
class Bundle:
    """With `contents`, the files are held in memory and `folder` only names where they came from."""

    folder: Path
    manifest: Manifest
    contents: Mapping[str, bytes] | None = field(default=None, repr=False)
    manifest_checksum: int = 0
    """Stands for the whole model as it was opened, since a manifest holds the checksums of the other files."""

    @classmethod
    def open(cls, folder: Path) -> Self:
        """Reads the manifest and checks every file against it."""
        bundle = cls(folder.absolute(), read_manifest(folder), manifest_checksum=checksum(folder / MANIFEST))
        for name, expected in bundle.manifest.checksums.items():
            if not bundle.path(name).is_file():
                raise damaged(folder, f"{name} is missing")
            if checksum(bundle.path(name)) != expected:
                raise damaged(folder, f"{name} has been cut short or changed")
        return bundle

    def path(self, name: str) -> Path:
        if name not in self.manifest.checksums:
            raise damaged(self.folder, f"{MANIFEST} does not list {name}")
        return (MODELS / self.manifest.shared_with if name in self.manifest.shared else self.folder) / name

    def text(self, name: str) -> str:
        path = self.path(name)
        return self.contents[name].decode() if self.contents else path.read_text(encoding="utf-8")

    def word_table(self) -> NDArray[np.uint8]:
        """A word table that lies beside the graphs, so that other models can share it."""
        if self.contents:
            return np.asarray(np.load(io.BytesIO(self.contents[WORD_TABLE])))
        return np.asarray(np.load(self.path(WORD_TABLE), mmap_mode="r"))

    def packed(self) -> Self:
        """A copy that needs no disk."""
        if self.contents:
            return self
        checksums = self.manifest.checksums
        contents = {name: self.path(name).read_bytes() for name in checksums if self.path(name).is_file()}
        if {name: zlib.crc32(content) for name, content in contents.items()} != checksums:
            raise OpinexError(f"{self.folder} has changed or gone since the model was loaded. Load it again.")
        return replace(self, contents=contents)

    def save_manifest(self) -> None:
        (self.folder / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(self.manifest)) + b"\n")


def names_a_model(name: str | Path | None) -> bool:
    """`None` and "default" leave it to opinex which model reads a text."""
    return name not in (None, "default")


def model_folder(name: str | Path | None) -> Path:
    """`None` and the word "default" name the bundled English model, and "fast" and "multilingual" the others."""
    # A folder of the user's by that name keeps its meaning.
    if name in ("fast", "multilingual") and not Path(name).is_dir():
        return FAST if name == "fast" else MULTILINGUAL
    return Path(name or ".").expanduser() if names_a_model(name) else BUNDLED


def read_manifest(folder: Path) -> Manifest:
    if not folder.is_dir():
        raise OpinexError(f"{folder}: no such model folder. Give a folder that `opinex train` wrote.")
    if not (folder / MANIFEST).is_file():
        raise OpinexError(
            f"{folder} is not a model folder: it has no {MANIFEST}. Give a folder that `opinex train` wrote."
        )
    content = (folder / MANIFEST).read_bytes()
    try:
        version = msgspec.json.decode(content, type=_Versioned).format_version
        if version > FORMAT_VERSION:
            raise OpinexError(
                f"{folder} has model format {version}, and this opinex reads up to {FORMAT_VERSION}. "
                "Upgrade opinex to use it."
            )
        return msgspec.json.decode(content, type=Manifest)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise damaged(folder, f"{MANIFEST} cannot be read ({error})") from None


def damaged(folder: Path, problem: str) -> OpinexError:
    fix = "Install opinex again." if folder.parent == MODELS else "Copy the whole folder again, or train it again."
    return OpinexError(f"The model folder {folder} is damaged: {problem}. {fix}")


def checksum(path: Path) -> int:
    """CRC-32: it is there to notice a broken copy, and is quick enough to run at every start."""
    value = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            value = zlib.crc32(block, value)
    return value
