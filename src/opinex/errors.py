"""The one error that opinex raises for input it cannot use."""

from collections.abc import Iterator
from contextlib import contextmanager

_MODULES_OF_EXTRA = {
    "train": {"torch", "transformers", "onnx", "scipy"},
    "serve": {"fastapi", "fastapi_offline", "prometheus_client", "pydantic", "starlette", "uvicorn"},
    "ray": {"ray", "pandas"},
    "spacy": {"spacy"},
    "pandas": {"pandas"},
}


class OpinexError(Exception):
    """Input that opinex cannot use. The message names the place and the fix.

    Where the fix is an argument, the message writes it like `column=`, and the command shows its flag there.
    """


@contextmanager
def requires_extra(extra: str, feature: str) -> Iterator[None]:
    """Goes round the imports of a feature that the base install lacks."""
    try:
        yield
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] not in _MODULES_OF_EXTRA[extra]:
            raise
        raise OpinexError(
            f"{feature} needs the `{extra}` extra. Add it in a checkout with: pip install '.[{extra}]' "
            f"(or from a git URL: pip install 'opinex[{extra}] @ git+URL')"
        ) from None
