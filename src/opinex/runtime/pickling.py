"""Takes a model to another process, which may be on another machine."""

from opinex.bundle import BUNDLED, Bundle, Manifest
from opinex.errors import OpinexError
from opinex.runtime.predictor import Predictor

_last_received: tuple[tuple[Manifest, int | None], Predictor] | None = None


def packed_model(bundle: Bundle) -> Bundle | Manifest:
    """Every install has the bundled model, so its manifest is enough."""
    return bundle.manifest if bundle.folder == BUNDLED else bundle.packed()


def unpacked_predictor(model: Bundle | Manifest, threads: int | None) -> Predictor:
    """The last one is kept, since a pool of processes unpickles its function anew for every task."""
    global _last_received
    key, last = (model.manifest if isinstance(model, Bundle) else model, threads), _last_received
    if last and last[0] == key:
        return last[1]
    bundle = model if isinstance(model, Bundle) else Bundle.open(BUNDLED)
    if bundle.manifest != key[0]:
        raise OpinexError(
            f"This extractor was made with the bundled model {key[0].name}, and the opinex here has another "
            f"({bundle.manifest.name}). Install the same version on every machine."
        )
    predictor = Predictor(bundle, threads)
    _last_received = key, predictor
    return predictor
