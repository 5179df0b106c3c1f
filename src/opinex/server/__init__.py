"""The HTTP server. `serve` needs the `serve` extra."""

from opinex.server.api import serve

__all__ = ["serve"]
