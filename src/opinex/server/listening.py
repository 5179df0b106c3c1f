"""Runs the app on a port until it is told to stop."""

import asyncio
import logging
import signal
import socket
import time

import uvicorn
from fastapi import FastAPI

from opinex.errors import OpinexError

log = logging.getLogger(__name__)

UNREAD_ANSWER_SECONDS = 10
_LOOK_SECONDS = 0.25


class _Server(uvicorn.Server):
    """uvicorn waits for ever for a client to take its answer, and its own time limit would cut off real work too."""

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        dropping = asyncio.create_task(self._drop_unread_answers())
        try:
            await super().shutdown(sockets)
        finally:
            dropping.cancel()

    async def _drop_unread_answers(self) -> None:
        waiting_since: dict[asyncio.Transport, float] = {}
        while True:
            now, transports = time.monotonic(), (each.transport for each in self.server_state.connections)
            waiting_since = {each: waiting_since.get(each, now) for each in transports if each.get_write_buffer_size()}
            for transport, since in waiting_since.items():
                if now - since > UNREAD_ANSWER_SECONDS:
                    log.warning("A client left its answer unread, so its connection is closed.")
                    transport.abort()
            await asyncio.sleep(_LOOK_SECONDS)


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
    server = _Server(uvicorn.Config(app, access_log=False, log_level="warning", ws="none"))
    # uvicorn raises the signal again once it has finished, which would end the process with a failure.
    signal.signal(signal.SIGTERM, server.handle_exit)
    log.info("Serving on http://%s:%d", f"[{host}]" if is_ipv6 else host, listener.getsockname()[1])
    with listener:
        server.run([listener])
