"""What an audit finds."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import Field, computed_field

from bidbench.errors import CheckFailedError, InputError
from bidbench.model import Frozen


class Audit(Frozen):
    # The head of the hash chain, which covers every sealed file. None if the chain is broken.
    digest: str | None
    # Evidence that was changed, is missing or was added. Each names its file.
    faults: tuple[str, ...]
    # What an honest run still lacks to be publishable.
    missing: tuple[str, ...] = ()
    # What a reader of the figures should know.
    notes: tuple[str, ...] = ()
    # Stored verdicts that a newer grader disagrees with. They stand, and so does the digest.
    drift: tuple[str, ...] = ()
    # False if the graders behind the latest verdicts were not at hand.
    verdicts_checked: bool = False
    # Every fault is an edit to the suite's graders, and none is in the run's own folder.
    only_graders_changed: bool = Field(default=False, exclude=True)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def intact(self) -> bool:
        return not self.faults

    @computed_field  # type: ignore[prop-decorator]
    @property
    def publishable(self) -> bool:
        return not (self.faults or self.missing)


@dataclass
class Findings:
    root: Path
    faults: list[str] = field(default_factory=list)
    # Faults of the suite, whose graders are not those that the run used.
    grader_changes: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    drift: list[str] = field(default_factory=list)

    def fault(self, file: str | Path, what: str) -> None:
        self.faults.append(f"{self.root / file}: {what}.")

    @contextmanager
    def reading(self) -> Iterator[None]:
        """A file that can't be read is one fault, and the audit goes on."""
        try:
            yield
        except (CheckFailedError, InputError) as error:
            self.faults.append(str(error))

    def audit(self, digest: str | None, verdicts_checked: bool = False) -> Audit:
        return Audit(
            digest=digest,
            faults=tuple(dict.fromkeys(self.grader_changes + self.faults)),
            only_graders_changed=bool(self.grader_changes) and not self.faults,
            missing=tuple(self.missing),
            notes=tuple(self.notes),
            drift=tuple(self.drift),
            verdicts_checked=verdicts_checked,
        )
