"""Listening on a port, and the addresses to hand out."""

import errno
import os
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import ip_address

import psutil
import uvicorn

from ..forms.errors import VenustasError
from ..judging.summary import judge_summary
from ..library.restoring import restore_pictures
from ..models.blas import one_blas_thread
from ..options import ServeOptions
from ..store.folder import Folder
from .app import create_app
from .guard import Keys
from .site import Site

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


def serve(folder: Folder, options: ServeOptions, ready: Callable[[Addresses], object]) -> None:
    """Serve until interrupted. `ready` gets the addresses as soon as they take connections."""
    judge, share, port = options.get("judge"), options.get("share"), options.get("port")
    judge_summary(folder, judge)
    restore_pictures(folder)
    site, keys = (
        Site(folder, judge, folder.seed(options.get("seed"))),
        Keys.new() if share else None,
    )
    site.reload_settings()
    config = uvicorn.Config(
        create_app(site, keys),
        log_level="error",
        ws="none",
        proxy_headers=False,
        server_header=False,
        limit_concurrency=_MAX_CONNECTIONS,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=5,
    )
    before = sys.getswitchinterval()
    with _listening("0.0.0.0" if share else "127.0.0.1", port) as listener:
        sys.setswitchinterval(_SWITCH_SECONDS)
        with suppress(KeyboardInterrupt), one_blas_thread():
            ready(_addresses(listener.getsockname()[1], keys))
            uvicorn.Server(config).run([listener])
        sys.setswitchinterval(before)


def print_addresses(addresses: Addresses) -> None:
    lines = [f"Open {addresses.url} to vote, browse and edit. Ctrl-C stops the server."]
    if addresses.share:
        lines += [
            "Keep that link to yourself. Colleagues on your network can vote, and no more, at",
            *addresses.shares,
        ]
    print("\n".join(lines), flush=True)


def _listening(host: str, port: int | None) -> socket.socket:
    if port is not None and not 0 <= port <= 65535:
        raise VenustasError(f"a port is a number from 0 to 65535, not {port}")
    wanted = DEFAULT_PORT if port is None else port
    try:
        if wanted and _is_answered(wanted):
            raise OSError(errno.EADDRINUSE, "in use")
        listener = socket.create_server((host, wanted))
    except OSError as error:
        if port is None:
            return _listening(host, 0)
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


def _addresses(port: int, keys: Keys | None) -> Addresses:
    url = f"http://127.0.0.1:{port}/"
    if keys is None:
        return Addresses(url, port)
    states = psutil.net_if_stats()
    hosts = [
        one.address
        for name, addresses in psutil.net_if_addrs().items()
        for one in addresses
        if one.family == socket.AF_INET and name in states and states[name].isup
        if not (ip_address(one.address).is_loopback or ip_address(one.address).is_link_local)
    ]
    shares = [f"http://{host}:{port}/?key={keys.guest}" for host in hosts or ["127.0.0.1"]]
    return Addresses(f"{url}?key={keys.owner}", port, shares[0], tuple(shares))
