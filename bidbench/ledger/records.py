"""The records of the ledger."""

from datetime import UTC, datetime
from typing import Annotated, Literal

from pydantic import Field

from bidbench.ledger.outcomes import OUTCOMES, Outcome
from bidbench.model import Frozen
from bidbench.reasons import Reason
from bidbench.suite.config import Setting


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


class Summary(Frozen):
    """What the wire evidence of one attempt adds up to. None is unknown."""

    outcome: Outcome
    reason: Reason | None
    turns: int
    responses: int
    tool_calls: int
    served_model: str | None
    prompt_tokens: int | None
    output_tokens: int | None
    cache_read_tokens: int | None
    cache_write_tokens: int | None
    cost_usd: float | None
    cost_cached_usd: float | None
    cost_is_lower_bound: bool
    # The agent's turns alone, and the part of them spent waiting for the provider.
    elapsed_s: float | None
    model_s: float
    # For `rate_limited`: the wait that the provider asked for.
    reset_s: float | None
    # Tries after a request's first. They, and the waits, are in no other figure but `most_usd`.
    resends: int = 0
    waited_s: float = 0
    # The most that the provider can bill, which --max-cost counts. Format 1 did not store it.
    most_usd: float | None = None
    # The calls that went to each part of the setting's profile, such as "skill pdf", if any did.
    uses: dict[str, int] = {}
    # A caller that was played by a model. Nothing of it is in the figures above.
    caller: "Summary | None" = None

    @property
    def detail(self) -> str:
        return str(self.reason or "")

    @property
    def is_lost(self) -> bool:
        """The provider or the machine spoiled it, so it says nothing of the agent."""
        return OUTCOMES[self.outcome].cause == "infrastructure"


class _Record(Frozen):
    # Wall time, for people. No figure is worked out from it.
    at: str = Field(default_factory=now)


class Sealing(_Record):
    """A record that vouches for one file of the run."""

    file: str
    sha256: str
    # The digests of the blobs that it uses.
    blobs: tuple[Annotated[str, Field(pattern="^[0-9a-f]{64}$")], ...] = ()


class Created(Sealing):
    """The first record. Its file is the manifest."""

    kind: Literal["created"] = "created"


class Upgraded(_Record):
    """A later bidbench added to the run. The records after this one are in its format."""

    kind: Literal["upgraded"] = "upgraded"
    format: int


class Opened(_Record):
    """A controller took the run, to start or resume it."""

    kind: Literal["opened"] = "opened"
    bidbench: str
    platform: str
    sandbox: str
    sandbox_version: str
    sandbox_gaps: tuple[str, ...]
    # How far this machine holds a workspace to its limits, in a run that has any.
    workspace_limits: tuple[Reason, ...] = ()
    workers: int
    max_cost_usd: float | None = None
    # Setting to base URL. Empty when simulated.
    endpoints: dict[str, str]
    # Setting to the name of the variable that held its credential.
    credentials: dict[str, str]
    # Set in the copy that each machine of a cluster gets, with its own platform and sandbox.
    node: str | None = None


class CanaryCheck(Frozen):
    claim: Reason
    # None if it passed.
    fault: Reason | None

    @property
    def name(self) -> str:
        return str(self.claim)

    @property
    def passed(self) -> bool:
        return self.fault is None

    @property
    def detail(self) -> str:
        return str(self.fault or "")


class Canary(Sealing):
    kind: Literal["canary"] = "canary"
    setting: str
    # The provider's address, or None for a scripted one.
    endpoint: str | None
    checks: tuple[CanaryCheck, ...]
    # The name of the rules that it ran under.
    rules: str = "strict"
    # The machine of a cluster that it ran on.
    node: str | None = None

    @property
    def live(self) -> bool:
        return self.endpoint is not None

    @property
    def passed(self) -> bool:
        return bool(self.checks) and all(check.passed for check in self.checks)


class Probe(Sealing):
    kind: Literal["probe"] = "probe"
    setting: str
    passed: bool
    summary: Summary


class Started(_Record):
    kind: Literal["started"] = "started"
    attempt: str
    node: str | None = None


class Finished(Sealing):
    kind: Literal["finished"] = "finished"
    attempt: str
    summary: Summary
    startup_s: float | None
    # Set if a crash garbled the file: only this many of its lines are events.
    readable_lines: Annotated[int, Field(ge=0, le=1 << 40)] | None = None


class Replaced(_Record):
    """Each of these attempts gets a new one, at the end of the schedule. They are all the lost
    attempts that had none."""

    kind: Literal["replaced"] = "replaced"
    attempts: tuple[str, ...]


class Reviewed(_Record):
    """A round of --stop-early ended, and its rule was applied to the latest grades."""

    kind: Literal["reviewed"] = "reviewed"
    # Each setting that is run no further, to the one that beat it.
    dropped: dict[str, str]


class Extended(_Record):
    """A finished run was given more repeats, more settings or both."""

    kind: Literal["extended"] = "extended"
    # In all.
    repeats: Annotated[int, Field(ge=1, le=1000)]
    settings: tuple[Setting, ...]
    # As in the manifest, for these settings.
    unshowable: dict[str, dict[str, str]]


class Capped(_Record):
    """Where the run stood against --max-cost, outside any attempt."""

    kind: Literal["capped"] = "capped"
    max_cost_usd: float
    # The most that the provider can bill for all of the run so far, with requests under way.
    most_usd: float


class Paused(_Record):
    kind: Literal["paused"] = "paused"
    reason: Reason
    wait_s: float


class Closed(_Record):
    """The controller let the run go."""

    kind: Literal["closed"] = "closed"
    # Why it stopped early, if it did.
    reason: Reason | None


class Repaired(_Record):
    """A crash left half a line at the end of the ledger. It is kept here, as Latin-1."""

    kind: Literal["repaired"] = "repaired"
    torn: str


class Judged(Sealing):
    """One call to the judge. Its file is wire evidence, encrypted since it quotes the rubric."""

    kind: Literal["judged"] = "judged"
    attempt: str
    summary: Summary


class Graded(Sealing):
    kind: Literal["graded"] = "graded"


Record = Annotated[
    Created
    | Upgraded
    | Opened
    | Canary
    | Probe
    | Started
    | Finished
    | Replaced
    | Reviewed
    | Extended
    | Capped
    | Paused
    | Closed
    | Repaired
    | Judged
    | Graded,
    Field(discriminator="kind"),
]
