"""Which cluster a run uses, and what can be told of it without Ray."""

import socket
from importlib.util import find_spec
from ipaddress import ip_address
from urllib.parse import urlsplit

from bidbench.errors import InputError

_CONNECT_TIMEOUT_S = 5


def checked_address(address: str | None) -> str | None:
    """Ray itself retries a dead address for minutes, and takes "local" to mean a new cluster."""
    if address is None:
        return None
    if find_spec("ray") is None or find_spec("cryptography") is None:
        raise InputError(
            "--ray needs Ray and cryptography. In a clone of bidbench, run `pip install '.[ray]'` "
            "or `make .venv/installed-ray`."
        )
    address = address.strip()
    try:
        socket.create_connection(_host_and_port(address), _CONNECT_TIMEOUT_S).close()
    except (OSError, UnicodeError) as error:
        raise InputError(
            f"--ray: nothing answers at {address} ({error}). Check the address, or start a "
            "cluster with `ray start --head`: bidbench starts none itself."
        ) from None
    return address


def _host_and_port(address: str) -> tuple[str, int]:
    try:
        parts = urlsplit(f"//{address}")
        if parts.netloc == address and parts.hostname and parts.port and "@" not in address:
            return parts.hostname, parts.port
    except ValueError:
        pass
    raise InputError(
        f"--ray: {address!r} is not HOST:PORT. Give the address that `ray start --head` printed, "
        "such as 10.0.0.5:6379, and run bidbench on a machine of that cluster."
    )


def means_this_machine(host: str) -> bool:
    try:
        return ip_address(host).is_loopback or ip_address(host).is_unspecified
    except ValueError:
        return f".{host}".rstrip(".").endswith(".localhost")
