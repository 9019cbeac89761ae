"""The user's own function, in check.py. It only ever runs in a sandbox."""

import json
import re
import symtable
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from bidbench.errors import InputError
from bidbench.files import read_text
from bidbench.grading.base import Trial, Work
from bidbench.grading.text import call_check
from bidbench.grading.text.finding import short_answer
from bidbench.grading.text.grader import NO_ANSWER, OPTIONAL_FILES, MessageGrader
from bidbench.isolation import SandboxError
from bidbench.ledger.grades import Verdict, check, not_graded
from bidbench.ledger.transcript import Ran
from bidbench.paths import masked
from bidbench.reasons import because
from bidbench.suite.case import Case

CHECK = "check.py"
TIME_LIMIT_S = 10


class PythonGrader(MessageGrader):
    name = "python"
    files = (CHECK, *OPTIONAL_FILES)

    @classmethod
    def load(cls, case: Case, folder: Path) -> Self | None:
        if not (file := folder / CHECK).is_file():
            return None
        try:
            # This parses the code, and runs none of it.
            names = symtable.symtable(read_text(file), CHECK, "exec").get_symbols()
        except SyntaxError as error:
            raise InputError(f"{file}: line {error.lineno}: {error.msg}.") from None
        except (ValueError, RecursionError, MemoryError):
            raise InputError(f"{file}: not Python that can be read.") from None
        if not any(name.get_name() == "check" and name.is_local() for name in names):
            raise InputError(f"{file}: it needs a function, `def check(attempt):`.")
        return cls(case, folder)

    def reads(self, name: str) -> bool:
        """It can open or import what lies beside it, so whatever its code names counts."""
        if name in self.files:
            return True
        code, modules = "", {file.stem: file for file in self.folder.glob("*.py")}
        wanted = [Path(CHECK).stem]
        while wanted:
            code += read_text(modules.pop(wanted.pop()))
            wanted = [stem for stem in modules if re.search(rf"\b{re.escape(stem)}\b", code)]
        top = name.partition("/")[0].removesuffix(".py")
        return re.search(rf"(?<!\w){re.escape(top)}(?!\w)", code) is not None

    def grade(self, work: Work) -> Verdict:
        return self._call(work)[0]

    def faults(self, trial: Trial) -> Iterator[str]:
        verdict, said = self._call(trial.work(NO_ANSWER))
        if verdict.ungraded:
            yield (
                f"Given {NO_ANSWER!r}, {verdict.ungraded} {said and f'({said}) '}"
                "It must return False for any wrong answer, or that attempt is lost."
            )

    def _call(self, work: Work) -> tuple[Verdict, str]:
        """The verdict, and the code's own words. They may hold the answer, so no run keeps them."""
        script = Path(call_check.__file__).read_text()
        given = json.dumps([read_text(self.folder / CHECK), self._attempt(work)])
        try:
            printed = work.python.run(script, self.folder, given.encode(), TIME_LIMIT_S)
        except SandboxError as error:
            return not_graded(
                because("check_no_sandbox", error=masked(str(error))), "infrastructure"
            ), ""
        if printed is None:
            return not_graded(because("check_too_slow", limit=TIME_LIMIT_S)), ""
        with suppress(ValueError, RecursionError):
            match json.loads(printed):
                case {"score": float(score)} if 0 <= score <= 1:
                    fault = None if score == 1 else because("check_gave", score=score)
                    checks = (check(CHECK, fault),)
                    return Verdict(accepted=score == 1, score=score, checks=checks), ""
                case {"raised": str(kind), "line": int(line), "said": str(said)}:
                    return not_graded(because("check_raised", error=kind, line=line)), said
                case {"returned": str(kind), "said": str(said)}:
                    return not_graded(because("check_returned", kind=kind)), said
        return not_graded(because("check_died")), ""

    def _attempt(self, work: Work) -> dict[str, Any]:
        return {
            "answer": work.answer,
            "short_answer": short_answer(work.answer) or "",
            "prompt": self.case.prompt,
            "sources": self.case.sources,
            "calls": [
                {"name": step.call.name, "arguments": step.call.arguments, "result": step.text}
                for step in work.transcript.steps
                if isinstance(step, Ran)
            ],
            "state": work.transcript.state,
        }


GRADER = PythonGrader
