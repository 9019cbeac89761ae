"""What a run froze before its first attempt."""

from typing import Any

from bidbench.model import Frozen
from bidbench.suite.config import Config, Subject

FORMAT = 2
MAX_ATTEMPTS = 1_000_000


class Traits(Frozen):
    """How a CLI presents tools, and where it departs from the method. The canary checks them."""

    # What the CLI puts before the name of each of our tools.
    tool_prefix: str
    # The longest tool result that it shows whole, in UTF-16 units.
    max_result_length: int
    # Tools of its own that can't be removed.
    extra_tools: tuple[str, ...] = ()
    # Arguments that it adds to each of our tools. They are dropped before a call is run.
    extra_arguments: tuple[str, ...] = ()
    # It has no setting for the output limit, so the gateway adds one to each request.
    needs_output_limit: bool = False
    # It shortens old results once the conversation holds this many bytes of UTF-8.
    masks_after_bytes: int | None = None
    # After a response that it finds empty, it drops that turn from the conversation.
    forgets_empty_turns: bool = False
    # It takes one prompt, from its start to the end of its input, and fetches its tools after that.
    one_shot: bool = False
    # One sentence for each departure, for the report.
    departures: tuple[str, ...] = ()

    def own_arguments(self, arguments: dict[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in arguments.items() if key not in self.extra_arguments}

    def behaves_as(self, other: "Traits") -> bool:
        """The sentences may be worded otherwise."""
        return self.model_copy(update={"departures": other.departures}) == other


class Build(Frozen):
    """The exact CLI that ran."""

    agent: str
    version: str
    sha256: str
    traits: Traits


class StopRule(Frozen):
    """When --stop-early reviews the scores, and what it takes to drop a setting."""

    # How many blocks have been run by each review. A block is one repeat of one case.
    rounds: tuple[int, ...]
    # The chance to err on one side at each review and in the final report, shared by the pairs.
    review_tail: float
    final_tail: float
    # No setting is dropped that trails by this or less.
    margin: float


class Manifest(Frozen):
    # The format that the run began in.
    format: int
    created: str
    simulated: bool
    # bidbench, Python and the JavaScript engine.
    versions: dict[str, str]
    config: Config
    builds: tuple[Build, ...]
    # The way from the run to its suite, or None for the bundled one. See `suite_place`.
    suite: str | None
    suite_note: str | None = None
    # Case id to `Case.digest`, which covers what the agent sees and nothing else.
    cases: dict[str, str]
    # Case id to the SHA-256 of its frozen file.
    case_files: dict[str, str]
    # Case id to private file name to digest. See `grading.salts`.
    graders: dict[str, dict[str, str]]
    # Setting to case to the reason why its CLI can't be shown that case faithfully.
    unshowable: dict[str, dict[str, str]]
    # Setting, case and repeat (from 1), in the order of dispatch. `Schedule` begins from this.
    schedule: tuple[tuple[str, str, int], ...]
    stop_early: StopRule | None = None

    def build(self, subject: Subject) -> Build:
        wanted = subject.agent, subject.version
        return next(build for build in self.builds if (build.agent, build.version) == wanted)
