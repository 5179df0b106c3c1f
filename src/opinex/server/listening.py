"""Runs the app on a port until it is told to stop."""

import logging
import signal
import socket

import uvicorn
from fastapi import FastAPI

from opinex.errors import OpinexError

log = logging.getLogger(__name__)


def listen(app: FastAPI, host: str, port: int) -> None:
    """After SIGTERM or SIGINT, the requests in flight are finished before this returns."""
    is_ipv6 = ":" in host
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if is_ipv6 else socket.AF_INET)
    except OSError as error:
        raise OpinexError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Change `port=` or `host=`."
        ) from None
    # asyncio sets this only on sockets that it made, and without it each answer waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    # No access log, since an address can hold anything, a review too.
    server = uvicorn.Server(uvicorn.Config(app, access_log=False, log_level="warning", ws="none"))
    # uvicorn raises the signal again once it has finished, which would end the process with a failure.
    signal.signal(signal.SIGTERM, server.handle_exit)
    log.info("Serving on http://%s:%d", f"[{host}]" if is_ipv6 else host, listener.getsockname()[1])
    with listener:
        server.run([listener])
