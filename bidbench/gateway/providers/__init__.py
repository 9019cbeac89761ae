"""A provider is one module that defines `PROVIDER`, a subclass of `Protocol`.

Another package adds its own through the `bidbench.providers` entry points.
"""

from collections.abc import Sequence
from functools import cache

from bidbench.gateway.protocol import Protocol
from bidbench.plugins import kinds
from bidbench.suite.config import Subject


def providers() -> Sequence[type[Protocol]]:
    return kinds(__name__, "PROVIDER", "bidbench.providers")


def provider_for(subject: Subject, maker: type[Protocol], wrapping: type | None = None) -> Protocol:
    """The config's provider, if it speaks the API of the CLI's own `maker`, which is the default.

    `wrapping` overrides the methods that say how the CLI wraps results. Raises ValueError that
    names the field.
    """
    usable = {each.name: each for each in providers() if issubclass(each, maker)}
    if (found := usable.get(subject.provider or maker.name)) is None:
        raise ValueError(
            f"provider: use {' or '.join(usable)}. With base_url, {maker.name} is any endpoint "
            "that speaks the same API."
        )
    return (_wrapped(wrapping, found) if wrapping else found).for_subject(subject)


@cache
def _wrapped(wrapping: type, provider: type[Protocol]) -> type[Protocol]:
    return type(provider.__name__, (wrapping, provider), {})
