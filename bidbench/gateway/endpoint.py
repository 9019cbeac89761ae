"""A provider's address with its credential, and keeping that credential out of every record."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from hashlib import sha256

from bidbench.errors import InputError
from bidbench.suite.config import Subject

# A shorter key is a made-up one for a local server, and might be a word that the model uses.
_SHORTEST_REAL_SECRET = 20


@dataclass(frozen=True)
class Endpoint:
    url: str
    # The variable that held the secret, which tells its kind.
    variable: str
    # Empty if the machine that sends a request signs it.
    secret: str = field(repr=False)
    # One of bidbench's own stand-ins, which no proxy should see.
    scripted: bool = False
    # Further secrets that requests have carried: a proxy's, and AWS's as they are renewed.
    carried: set[str] = field(default_factory=set, repr=False, compare=False)

    def redact(self, text: str, *, is_model_text: bool = False) -> str:
        # Longest first, as one secret can hold another.
        for secret in sorted({self.secret, *self.carried}, key=len, reverse=True):
            if len(secret) >= (_SHORTEST_REAL_SECRET if is_model_text else 1):
                text = _spellings(secret).sub("[credential]", text)
                text = text.replace(_digest(secret), "[credential]")
        return text


@lru_cache(maxsize=256)
def _digest(secret: str) -> str:
    """LiteLLM's errors name a key by this, with which a guess at the key could be checked."""
    return sha256(secret.encode(errors="replace")).hexdigest()


@lru_cache(maxsize=256)
def _spellings(secret: str) -> re.Pattern[str]:
    """As it is, or with its punctuation escaped for JSON, a URL or a page."""

    def spelt(char: str) -> str:
        if char.isascii() and char.isalnum():
            return char
        code = ord(char)
        return (
            rf"(?i:\\{{0,3}}(?:{re.escape(char)}|\\u{code:04x})|%{code:02x}|&#x{code:x};|&#{code};)"
        )

    pattern = "".join(map(spelt, secret))
    # A key such as "x" must not cut up the words by which an error is classified.
    whole_word = rf"(?<![A-Za-z0-9]){pattern}(?![A-Za-z0-9])"
    return re.compile(pattern if len(secret) >= _SHORTEST_REAL_SECRET else whole_word)


def read_variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def endpoint_with_secret(
    subject: Subject, url: str, variables: Sequence[str], hint: str = ""
) -> Endpoint:
    """With the first of these variables that is set. `hint` says how to get a value for one."""
    if (variable := next(filter(read_variable, variables), None)) is None:
        raise InputError(
            f"No credential for {subject.agent}. Set {' or '.join(variables)}, as in "
            f"`export {min(variables)}=...`, or use --simulate, which needs none. {hint}".strip()
        )
    secret = read_variable(variable)
    if not (secret.isascii() and secret.isprintable()) or " " in secret:
        raise InputError(f"{variable}: it holds characters that no credential has.")
    return Endpoint(url, variable, secret)
