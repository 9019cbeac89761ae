"""Finding private files that an agent could read."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from bidbench.errors import InputError
from bidbench.files import read_text
from bidbench.grading.graders.short_text import EXPECTED_TEXT
from bidbench.grading.text.grader import SOLUTION
from bidbench.suite.case import Case

# Shorter text, such as {"total": 0}, may stand in a prompt as an example of the shape.
MIN_QUOTED_LENGTH = 24


class PrivateTexts:
    """Compared by content, so that links of any kind and copies saved another way are found."""

    def __init__(self, suite: Path) -> None:
        self._root = suite / "graders_private"
        self._files: dict[str, Path] = {}
        self._by_case: dict[str, dict[str, Path]] = {}
        for folder in sorted(self._root.glob("*")):
            texts = self._by_case[folder.name] = {}
            for path in sorted(folder.rglob("*")) if folder.is_dir() else [folder]:
                # A generator's other files are the templates of public sources.
                if folder.name == "_generators" and path.suffix not in (".py", ".js"):
                    continue
                with suppress(InputError):
                    if text := _squeezed(read_text(path)):
                        texts[text] = path
            self._files |= texts

    def leaks(self, case: Case) -> Iterator[str]:
        own = self._by_case.get(case.id, {})
        shown = {f"sources.{id}": text for id, text in case.sources.items()}
        shown |= {"prompt": case.prompt, "instructions": case.instructions or ""}
        for field, text in shown.items():
            squeezed = _squeezed(text)
            quoted = (
                path
                for private, path in own.items()
                if len(private) >= MIN_QUOTED_LENGTH
                and private in squeezed
                # A short answer is often a phrase of its source, or one of the prompt's choices.
                and path.name not in (EXPECTED_TEXT, SOLUTION)
            )
            if path := own.get(squeezed) or self._files.get(squeezed) or next(quoted, None):
                name = path.relative_to(self._root.parent).as_posix()
                yield f"{field} shows the agent the private file {name}."


def _squeezed(text: str) -> str:
    return "".join(text.split())
