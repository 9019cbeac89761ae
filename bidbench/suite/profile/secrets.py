"""What must not get from a profile into a run, which is published."""

import os
import re
from collections.abc import Collection, Mapping
from pathlib import Path

from bidbench.errors import InputError

WITHHELD = "withheld"
_SECRET_NAME = re.compile(
    r"(key|token|secret|passw(or)?d|passphrase|credentials?|cookie|(?<![a-z])(pass|pat|pwd|auth))"
    r"(?![a-z])",
    re.IGNORECASE,
)
# A password in a URL, a header's credential, or a long run of both letters and digits.
_SECRET_VALUE = re.compile(
    r"://[^/\s:@]*:[^/\s@]+@|\b(bearer|basic) \S|(?<![a-z0-9])(?=[a-z]*\d)(?=\d*[a-z])[a-z0-9]{20}",
    re.IGNORECASE,
)
_SECRET_FILE = re.compile(
    r"(^|/)(\.env(\.(?!example|sample|template)[^/]*)?|\.envrc|\.npmrc|\.netrc|\.pypirc"
    r"|\.?(credentials|secrets|token)(\.(json|ya?ml|toml))?|id_(rsa|ecdsa|ed25519))\Z"
)
_PRIVATE_KEY = re.compile(rb"-----BEGIN [A-Z ]*PRIVATE KEY-----\s+[A-Za-z0-9+/]{40}")
# Anything shorter turns up in files by chance.
_SHORTEST_SOUGHT = 16


def is_secret(name: str, value: str) -> bool:
    """Of a variable or an option of a server, which has no network to use a secret on."""
    return bool(value and (_SECRET_NAME.search(name) or _SECRET_VALUE.search(value)))


def is_secret_file(name: str, data: bytes) -> bool:
    return bool(_SECRET_FILE.search(name) or _PRIVATE_KEY.search(data))


def refuse_known_secrets(folder: Path, texts: Mapping[str, bytes], known: Collection[str]) -> None:
    """Those of .mcp.json, and those of the user's own environment."""
    sought = dict.fromkeys(known, "a secret of .mcp.json") | {
        value: f"the value of ${name}"
        for name, value in os.environ.items()
        if _SECRET_NAME.search(name) and name != "PWD" and not value.startswith("/")
    }
    for value, what in sought.items():
        for name, data in texts.items() if len(value) >= _SHORTEST_SOUGHT else ():
            if os.fsencode(value) in data:
                raise InputError(
                    f"{folder / name}: it holds {what}, which the run would store. Take it out."
                )
