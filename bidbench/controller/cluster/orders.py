"""The controller's orders to a node, and the node's answers."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from bidbench.controller.hosts import Assignment
from bidbench.gateway.pace import Departure, Refusal
from bidbench.gateway.paced_queue import LimitKey
from bidbench.ledger.manifest import Manifest


@dataclass(frozen=True)
class Examine:
    """Answered by `HostCheck`. It holds no credential, and only the names of the graders' files."""

    manifest: Manifest
    sandbox: str
    # Setting to the kind of its credential.
    variables: Mapping[str, str]
    private: list[Path]
    # Each request must first be given money by the controller.
    is_capped: bool


@dataclass(frozen=True)
class Connect:
    """Only for a node that passed its canaries. Answered by the probes' results."""

    # The endpoints with their credentials, which only that node can unseal.
    sealed: bytes


@dataclass(frozen=True)
class Prepared:
    """The answer to an `Assignment`, unless that is an error."""

    startup_s: float


@dataclass(frozen=True)
class Exited:
    """A prepared CLI has gone."""


@dataclass(frozen=True)
class Reserve:
    """From a node, before a request. Answered by `Granted`."""

    ticket: int
    usd: float


@dataclass(frozen=True)
class Granted:
    ticket: int
    # None if --max-cost has no room for it.
    usd: float | None


@dataclass(frozen=True)
class Settle:
    reserved_usd: float
    spent_usd: float


@dataclass(frozen=True)
class Queued:
    """From a node, before a request. Answered by `MayLeave`."""

    ticket: int
    key: LimitKey
    waited_s: float


@dataclass(frozen=True)
class MayLeave:
    ticket: int
    departure: Departure


@dataclass(frozen=True)
class Refused:
    key: LimitKey
    refusal: Refusal


# "play" is answered by each entry as it happens, and then by the summary.
Order = Examine | Connect | Assignment | Granted | MayLeave | Literal["play", "drop"]
