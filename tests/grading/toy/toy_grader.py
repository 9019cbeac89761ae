"""A grader from another package: credit for each word of words.txt that the answer has."""

from dataclasses import dataclass

from bidbench.errors import InputError
from bidbench.files import read_text
from bidbench.grading.base import Examples, Grader
from bidbench.ledger.grades import Verdict, check
from bidbench.reasons import quoted


@dataclass
class WordsGrader(Grader):
    name = "words"
    files = ("words.txt",)

    words: list[str]

    @classmethod
    def load(cls, case, folder):
        file = folder / "words.txt"
        if not file.is_file():
            return None
        if not (words := read_text(file).split()):
            raise InputError(f"{file}: list at least one word.")
        return cls(words)

    def grade(self, work):
        found = [word in work.answer for word in self.words]
        checks = [
            check(quoted(f"word {number}"), None if is_there else quoted("It is not there."))
            for number, is_there in enumerate(found, 1)
        ]
        return Verdict(accepted=all(found), score=sum(found) / len(found), checks=checks)

    def examples(self):
        return Examples(answer=" ".join(self.words), wrong={"One word": self.words[0]})
