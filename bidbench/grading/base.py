"""The seam that every grader fits. docs/grading.md says how to add one."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import ClassVar, Self

from bidbench.grading.scenario.plays import Plays
from bidbench.isolation.js import BlockingEngine
from bidbench.isolation.python import ConfinedPython
from bidbench.ledger.grades import Verdict
from bidbench.ledger.transcript import Replied, Transcript, Usage
from bidbench.plugins import kinds
from bidbench.replay.result import Replay
from bidbench.suite.case import Case

# A rubric's text to the calls to the run's judge about one attempt, oldest first.
JudgeCalls = Callable[[str], Iterable[Replay]]


def never_judged(rubric: str) -> Iterable[Replay]:
    return ()


@dataclass(frozen=True)
class Work:
    """What an attempt left, and the means to examine it."""

    transcript: Transcript
    engine: BlockingEngine
    python: ConfinedPython = field(default_factory=ConfinedPython)
    judged: JudgeCalls = never_judged

    @classmethod
    def of_answer(cls, text: str, engine: BlockingEngine) -> Self:
        """An attempt that is one message."""
        return cls(Transcript((Replied(0, 0, text, "", (), Usage(), None, None, "end"),)), engine)

    @property
    def answer(self) -> str:
        """The agent's last message."""
        return self.transcript.answer


@dataclass(frozen=True)
class Examples:
    """Ways to get a case right and wrong. `lint` tries them, and `--simulate` plays them."""

    # A right last message.
    answer: str | None = None
    # Wrong last messages, each under the name that `lint` gives it.
    wrong: Mapping[str, str] = field(default_factory=dict)
    # What `lint` calls `answer`. None if it only sketches an answer, and is not to be tried.
    answer_name: str | None = "The reference answer"
    # JavaScript that works a right last message out from the sources.
    script: str | None = None
    # A script for bash that does the work in a workspace.
    command: str | None = None
    # Scripted agents, for a case in which what the agent does counts.
    plays: Plays | None = None
    # How often a simulated model errs, from 0 to 2, if the case's tier doesn't say it.
    hardness: float | None = None


@dataclass(frozen=True)
class Trial:
    """What `lint` lends a grader."""

    engine: BlockingEngine
    # The verdict of all the case's graders together.
    grade: Callable[[Transcript], Verdict]
    python: ConfinedPython = field(default_factory=ConfinedPython)

    def work(self, text: str) -> Work:
        """An attempt that is one message."""
        return replace(Work.of_answer(text, self.engine), python=self.python)


class Grader(ABC):
    """One way to grade, loaded for one case."""

    name: ClassVar[str]
    # The names that it reads in the case's private folder, the chief one first.
    files: ClassVar[tuple[str, ...]]
    # Another package raises this when its verdicts can change. Ours share GRADER_VERSION.
    version: ClassVar[int] = 1
    # False if the same work can fail for another reason each time, as running code can.
    reasons_repeat: ClassVar[bool] = True
    # True if it needs the judge, which `lint` does not have.
    asks_a_model: ClassVar[bool] = False
    # It runs the agent's programs, which can take long, so only `audit` itself does so again.
    runs_programs: ClassVar[bool] = False
    # Its share of the score. With 0 it earns nothing, and failing it makes the score 0.
    weight: float = 1

    @classmethod
    @abstractmethod
    def load(cls, case: Case, folder: Path) -> Self | None:
        """None if the case is not for this grader. Raises InputError for a faulty file."""

    @classmethod
    def why_unused(cls, case: Case, folder: Path) -> str | None:
        """What to tell the user if one of `files` goes unread, or nothing scores the case."""
        return None

    @classmethod
    def shared_files(cls, folder: Path) -> Iterable[str]:
        """What it reads outside `folder`, relative to it, so that a run freezes that too."""
        return ()

    def reads(self, name: str) -> bool:
        """Whether it reads this file of the private folder. `lint` names those that none does."""
        return name in self.files

    @abstractmethod
    def grade(self, work: Work) -> Verdict:
        """The verdict on a completed attempt."""

    def grade_incomplete(self, work: Work) -> Verdict:
        """The checks and metrics that an attempt keeps if it did not complete. It scores 0."""
        return Verdict(accepted=False, checks=())

    def blame(self, work: Work) -> str | None:
        """Who is at fault, for work that this grader accepts and another rejects."""
        return None

    def same_mistake(self, one: Work, other: Work) -> bool:
        """Whether both give one wrong answer, however worded. That points to a wrong key."""
        return False

    def output(self, transcript: Transcript) -> str | None:
        """What its programs last printed for this attempt, to show to the suite's owner."""
        return None

    def examples(self) -> Examples:
        return Examples()

    def faults(self, trial: Trial) -> Iterable[str]:
        """What `lint` should say of the case, beyond what its examples show."""
        return ()


def grader_kinds() -> tuple[type[Grader], ...]:
    return kinds("bidbench.grading.graders", "GRADER", "bidbench.graders")


def absent_graders(*names: Iterable[str]) -> list[str]:
    """Those that no installed package adds."""
    return sorted(set().union(*names) - {kind.name for kind in grader_kinds()})
