"""What a run froze before its first attempt."""

from collections.abc import Iterator
from typing import NamedTuple

from bidbench.model import Frozen
from bidbench.suite.config import Config, Subject

FORMAT = 1


class Traits(Frozen):
    """How a CLI presents tools, and where it departs from the method. The canary checks them."""

    # What the CLI puts before the name of each of our tools.
    tool_prefix: str
    # The longest tool result that it shows whole, in UTF-16 units.
    max_result_length: int
    # Tools of its own that can't be removed.
    extra_tools: tuple[str, ...] = ()
    # One sentence for each departure, for the report.
    departures: tuple[str, ...] = ()


class Build(Frozen):
    """The exact CLI that ran."""

    agent: str
    version: str
    sha256: str
    traits: Traits


class Slot(NamedTuple):
    """One scheduled attempt."""

    id: str
    setting: str
    case: str
    repeat: int


class Manifest(Frozen):
    format: int
    created: str
    simulated: bool
    # bidbench, Python and the JavaScript engine.
    versions: dict[str, str]
    config: Config
    builds: tuple[Build, ...]
    # Where the suite was, or None for the bundled one.
    suite: str | None
    # Case id to the SHA-256 of its frozen file.
    cases: dict[str, str]
    # Case id to private file name to SHA-256.
    graders: dict[str, dict[str, str]]
    # Setting to case to the reason why its CLI can't be shown that case faithfully.
    unshowable: dict[str, dict[str, str]]
    # Setting, case and repeat (from 1), in the order of dispatch.
    schedule: tuple[tuple[str, str, int], ...]

    def slots(self) -> Iterator[Slot]:
        return (Slot(f"{n:05}", *entry) for n, entry in enumerate(self.schedule, 1))

    def build(self, subject: Subject) -> Build:
        wanted = subject.agent, subject.version
        return next(build for build in self.builds if (build.agent, build.version) == wanted)
