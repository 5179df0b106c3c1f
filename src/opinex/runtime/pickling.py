"""Takes a model to another process, which may be on another machine."""

from pathlib import Path

from opinex.bundle import BUNDLED, FAST, MULTILINGUAL, Bundle, Manifest, read_manifest
from opinex.errors import OpinexError
from opinex.runtime.predictor import Predictor

_INSTALLED = {folder.name: folder for folder in (BUNDLED, FAST, MULTILINGUAL)}
_last_received: tuple[tuple[Manifest, int | None], Predictor] | None = None


def packed_model(bundle: Bundle) -> Bundle | Manifest:
    """Every install has the bundled models, so their manifests are enough."""
    return bundle.manifest if bundle.folder in _INSTALLED.values() else bundle.packed()


def unpacked_predictor(model: Bundle | Manifest, threads: int | None) -> Predictor:
    """The last one is kept, since a pool of processes unpickles its function anew for every task."""
    global _last_received
    key, last = (model.manifest if isinstance(model, Bundle) else model, threads), _last_received
    if last and last[0] == key:
        return last[1]
    predictor = Predictor(model if isinstance(model, Bundle) else Bundle.open(bundled_folder(model)), threads)
    _last_received = key, predictor
    return predictor


def bundled_folder(manifest: Manifest) -> Path:
    """The folder of the bundled model that another machine had."""
    folder = _INSTALLED.get(manifest.name)
    if folder is None or read_manifest(folder) != manifest:
        raise OpinexError(
            f"This extractor was made with the bundled model {manifest.name}, and the opinex here has another. "
            "Install the same version on every machine."
        )
    return folder
