"""Listening on a port, and the addresses to hand out."""

import asyncio
import errno
import logging
import os
import socket
import sys
import threading
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from ipaddress import ip_address
from pathlib import Path

import psutil
import uvicorn

from ..checks import checked_seed
from ..forms.errors import VenustasError
from ..models.blas import one_blas_thread
from ..options import ServeOptions
from ..store.ports import last_port, note_port
from .app import create_app
from .guard import Keys
from .studio import Studio

DEFAULT_PORT = 8000
_MAX_CONNECTIONS = 1000
# A vote takes Python's lock many times, and would wait 5 ms for it each time that the judge works.
_SWITCH_SECONDS = 0.0005


@dataclass(frozen=True)
class Addresses:
    url: str  # the owner's
    port: int
    share: str | None = None  # the first of `shares`
    shares: tuple[str, ...] = ()  # for colleagues, one on each network


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, studio: Studio) -> None:
        super().__init__(config)
        self._studio = studio

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Requests that still wait for long work are cut short, which is no fault to report."""
        self._studio.interrupt()
        log = logging.getLogger("uvicorn.error")
        level = log.level
        log.setLevel(logging.CRITICAL)
        await super().shutdown(sockets)
        await asyncio.sleep(0)  # for those requests to end
        log.setLevel(level)


def serve(root: Path, options: ServeOptions, ready: Callable[[Addresses], object] | None) -> None:
    """Serve a study or a folder of studies until interrupted.

    `ready` gets the addresses as soon as they take connections. Without it they are printed.
    """
    studio = Studio(root, options.get("judge"), checked_seed(options.get("seed")))
    keys = Keys.new() if options.get("share") else None
    config = uvicorn.Config(
        create_app(studio, keys),
        log_level="error",
        ws="none",
        proxy_headers=False,
        server_header=False,
        limit_concurrency=_MAX_CONNECTIONS,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=5,
    )
    before, host = sys.getswitchinterval(), "0.0.0.0" if keys else "127.0.0.1"
    with _listener(host, options.get("port"), studio.root) as listener:
        port = listener.getsockname()[1]
        if keys:
            studio.invitations = partial(_invitations, port, keys)
        url = f"http://127.0.0.1:{port}/" + (f"?key={keys.owner}" if keys else "")
        shares = studio.invitations(studio.current.token) if studio.current else []
        addresses = Addresses(url, port, next(iter(shares), None), tuple(shares))
        sys.setswitchinterval(_SWITCH_SECONDS)
        with suppress(KeyboardInterrupt), one_blas_thread():
            if ready is not None:
                ready(addresses)
            else:
                _print_addresses(addresses, studio, is_shared=bool(keys))
                if not options.get("no_browser") and (sys.stdout.isatty() or not studio.studies()):
                    _open_browser(url)
            _Server(config, studio).run([listener])
        sys.setswitchinterval(before)


def _print_addresses(addresses: Addresses, studio: Studio, *, is_shared: bool) -> None:
    aim = "vote, search, edit and make" if studio.studies() else "set up a study"
    lines = [f"Open {addresses.url} to {aim}. Ctrl-C stops the server."]
    if is_shared and studio.current:
        lines += [
            "Keep that link to yourself. Colleagues on your network can vote on "
            f"{studio.current.folder.path.name}, and do no more, at",
            *addresses.shares,
        ]
    elif is_shared:
        lines += ["Keep that link to yourself. Each study's Settings have one for colleagues."]
    print("\n".join(lines), flush=True)


def _open_browser(url: str) -> None:
    # With no display, Python would start a text browser in this very terminal.
    if sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & os.environ.keys():
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()


def _listener(host: str, port: int | None, root: Path) -> socket.socket:
    """By default on the folder's last port, where its open tabs and their votes are waiting."""
    if port is not None:
        return _listening(host, port)
    for wanted in filter(None, (last_port(root), DEFAULT_PORT)):
        with suppress(VenustasError):
            listener = _listening(host, wanted)
            break
    else:
        listener = _listening(host, 0)
    note_port(root, listener.getsockname()[1])
    return listener


def _listening(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise VenustasError(f"a port is a number from 0 to 65535, not {port}")
    try:
        if port and _is_answered(port):
            raise OSError(errno.EADDRINUSE, "in use")
        listener = socket.create_server((host, port))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise VenustasError(f"cannot listen on port {port} ({cause}); choose another") from None
    # Connections inherit this. Without it, each small answer waits 40 ms to be joined by more.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _is_answered(port: int) -> bool:
    """Windows and macOS let a shared and a local server hold one port, so binding is no proof."""
    with socket.socket() as probe:
        probe.settimeout(0.2)
        return probe.connect_ex(("127.0.0.1", port)) == 0


def _invitations(port: int, keys: Keys, study: str) -> list[str]:
    states = psutil.net_if_stats()
    hosts = [
        one.address
        for name, addresses in psutil.net_if_addrs().items()
        for one in addresses
        if one.family == socket.AF_INET and name in states and states[name].isup
        if not (ip_address(one.address).is_loopback or ip_address(one.address).is_link_local)
    ]
    return [f"http://{host}:{port}/?key={keys.guest(study)}" for host in hosts or ["127.0.0.1"]]
