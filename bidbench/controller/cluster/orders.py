"""The controller's orders to a node, and the node's answers."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from bidbench.controller.canary import CanaryResult
from bidbench.gateway.upstream import Endpoint
from bidbench.isolation import Backend
from bidbench.ledger.manifest import Manifest
from bidbench.suite.case import Case


@dataclass(frozen=True)
class Check:
    """Answered by `Checked`. It holds no credential, and nothing of the graders but file names."""

    manifest: Manifest
    sandbox: str
    # Setting to the kind of its credential.
    variables: dict[str, str]
    private: list[Path]


@dataclass(frozen=True)
class Checked:
    platform: str
    backend: Backend
    canaries: list[CanaryResult]


@dataclass(frozen=True)
class Connect:
    """Only for a node that passed its canaries. Answered by the probes' results."""

    endpoints: dict[str, Endpoint]


@dataclass(frozen=True)
class Place:
    """A seat, without what the node has already."""

    setting: str
    url: str


@dataclass(frozen=True)
class Prepare:
    """Answered by `Prepared`, or by the error."""

    case: Case
    agent: Place
    caller: Place | None


@dataclass(frozen=True)
class Prepared:
    startup_s: float


@dataclass(frozen=True)
class Exited:
    """A prepared CLI has gone."""


# "play" is answered by each entry as it happens, and then by the summary.
Order = Check | Connect | Prepare | Literal["play", "drop"]
