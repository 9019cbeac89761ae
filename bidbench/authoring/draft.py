"""A whole case in memory, public and private, and how it is laid out on disk."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import tomli_w

from bidbench.suite.case import Kind


@dataclass(frozen=True, kw_only=True)
class Draft:
    id: str
    prompt: str
    title: str | None = None
    workflow: str = "general"
    tier: str | None = None
    kind: Kind = "delivery"
    tags: Sequence[str] = ()
    family: str | None = None
    # "text" or "json". None leaves it to the default.
    answer: str | None = None
    # Source id to file name and text.
    sources: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    # The contents of expected.json, rules.toml, tests.json, solution.js and wrong.json.
    expected: Mapping[str, Any] | None = None
    rules: Mapping[str, Any] | None = None
    tests: Mapping[str, Any] | None = None
    solution: str | None = None
    wrong: Mapping[str, Any] | None = None
    # Any further private files: name to text.
    private: Mapping[str, str] = field(default_factory=dict)

    def files(self) -> dict[str, str]:
        """Path within the suite to text."""
        public = {"case.toml": self._case_toml()} | dict(self.sources.values())
        private = {
            "expected.json": _json(self.expected),
            "rules.toml": tomli_w.dumps(self.rules) if self.rules else None,
            "tests.json": _json(self.tests),
            "solution.js": self.solution,
            "wrong.json": _json(self.wrong or None),
            **self.private,
        }
        return {f"cases/{self.id}/{name}": text for name, text in public.items()} | {
            f"graders_private/{self.id}/{name}": text
            for name, text in private.items()
            if text is not None
        }

    def write(self, suite: Path) -> None:
        for name, text in self.files().items():
            (suite / name).parent.mkdir(parents=True, exist_ok=True)
            (suite / name).write_text(text, encoding="utf-8", newline="")

    def _case_toml(self) -> str:
        fields = {
            "title": self.title,
            "kind": self.kind,
            "workflow": self.workflow,
            "tier": self.tier,
            "tags": list(self.tags),
            "family": self.family,
            "answer": self.answer,
            "prompt": self.prompt,
            "sources": {id: name for id, (name, _) in self.sources.items()},
        }
        return tomli_w.dumps({k: v for k, v in fields.items() if v}, multiline_strings=True)


def solution_beside(module_file: str) -> str:
    """The reference solution in the `.js` file that has a generator's name."""
    return Path(module_file).with_suffix(".js").read_text(encoding="utf-8")


def _json(value: object) -> str | None:
    return None if value is None else json.dumps(value, indent=2, allow_nan=False) + "\n"
