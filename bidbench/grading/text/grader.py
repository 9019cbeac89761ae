"""What the graders of a message in any form have in common."""

from pathlib import Path

from bidbench.files import read_text
from bidbench.grading.answer_files import EXPECTED, RULES, TESTS, WRONG, load_answer_files
from bidbench.grading.base import Examples, Grader
from bidbench.grading.rules import AnswerRules
from bidbench.suite.case import Case

SOLUTION = "solution.txt"
NO_ANSWER = "I don't know."
OPTIONAL_FILES = (RULES, SOLUTION, WRONG)


class MessageGrader(Grader):
    """A subclass reads one file or rule, and a case may have several of them."""

    def __init__(self, case: Case, folder: Path) -> None:
        self.case = case
        self.folder = folder
        # Beside a JSON answer, its grader tries wrong.json and says which other rules apply.
        self._beside_json = (folder / EXPECTED).is_file() or (folder / TESTS).is_file()
        self._given = load_answer_files(
            folder, AnswerRules.model_fields if self._beside_json else ()
        )

    def sketch(self) -> str | None:
        """Its part of a right message, for `--simulate`, where there is no solution.txt."""
        return None

    def examples(self) -> Examples:
        given = {} if self._beside_json else self._given.wrong
        wrong = {f"{WRONG}: {name!r}": text for name, text in given.items()}
        if (self.folder / SOLUTION).is_file():
            return Examples(read_text(self.folder / SOLUTION), wrong, SOLUTION)
        return Examples(self.sketch(), wrong, None)
