"""A draft as the files of a suite, with every identity replaced."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from bidbench.authoring.drafting.calls import DraftedCall
from bidbench.authoring.drafting.identities import Disguise
from bidbench.authoring.drafting.names import identifier, unused
from bidbench.authoring.drafting.policy import Input
from bidbench.authoring.drafting.toml import for_toml, toml_text
from bidbench.grading.scenario.plays import PLAYS_FILE
from bidbench.grading.scenario.rules import MODEL_DRAFTED, RULES_FILE, ScenarioRules
from bidbench.suite.scenario import World

_Table = dict[str, Any]
_WORLD, _POLICY, _RULES = "_shared/world.toml", "_shared/policy.md", "_shared/rules.toml"


@dataclass
class Sketch:
    """What the steps have drafted so far."""

    world: World
    # Name to text. These hold back every case.
    notes: dict[str, str]
    policy: Input | None
    transcripts: list[Input]
    simulated: bool
    # The model and effort, once a model has had a part in it.
    author: str | None = None
    rules: ScenarioRules = field(default_factory=ScenarioRules)
    # By the transcript's place in the list.
    calls: dict[int, DraftedCall] = field(default_factory=dict)

    @property
    def policy_text(self) -> str:
        return self.policy.text if self.policy else ""


class SuiteFiles:
    def __init__(self, sketch: Sketch) -> None:
        self._sketch = sketch
        self._calls = sorted(sketch.calls.items())
        identities = (identity for _, call in self._calls for identity in call.identities)
        transcripts = "\n".join(transcript.text for transcript in sketch.transcripts)
        self._disguise = Disguise(identities, sketch.policy_text, sketch.world, transcripts)

    def __iter__(self) -> Iterator[tuple[str, str]]:
        """Each file's path within the suite, and its text."""
        sketch = self._sketch
        yield f"cases/{_WORLD}", toml_text(self._disguised(sketch.world))
        if sketch.policy:
            yield f"cases/{_POLICY}", self._disguise(sketch.policy.text)
        shared = self._disguised({"notes": _notes(sketch.notes)} | for_toml(sketch.rules))
        yield f"graders_private/{_RULES}", self._marked(shared)
        ids: list[str] = []
        for number, call in self._calls:
            slug = identifier(self._disguise(call.title), 60).lower().replace("_", "-")
            ids.append(unused(slug, ids, "-"))
            yield from self._case(ids[-1], call, number)
        if not ids:
            yield from self._starter()

    def _case(self, id: str, call: DraftedCall, number: int) -> Iterator[tuple[str, str]]:
        tables = {name: {"rows": rows} for name, rows in call.rows.items() if rows}
        public = self._disguised(
            {"title": call.title, "prompt": call.opening, "caller": call.caller}
        )
        world = {"now": call.now, "tables": self._disguised(tables) or None}
        notes = _notes({"review the case": self._review(call, number)})
        private = self._disguised({"notes": notes, "goals": call.goals})
        yield from self._case_files(id, [MODEL_DRAFTED], public, world, private)
        careful = self._disguised({"careful": call.careful})
        yield f"graders_private/{id}/{PLAYS_FILE}", self._marked(careful)

    def _review(self, call: DraftedCall, number: int) -> str:
        names = self._disguise.kept_names(self._sketch.transcripts[number].text, call.content)
        lists = {
            "These words of the call were kept": ", ".join(names),
            "These goals need a side effect first": ", ".join(call.awaiting_side_effects),
            "The call departed from the policy": " ".join(call.departures).rstrip("."),
        }
        return (
            f"Drafted from transcript {number + 1}. Check that the goals follow the policy, and "
            "that nobody can be recognised."
        ) + "".join(f" {lead}: {items}." for lead, items in lists.items() if items)

    def _starter(self) -> Iterator[tuple[str, str]]:
        """With no transcript there is still a case to copy, through which lint shows the notes."""
        public = {"prompt": "Replace this with the caller's first line."}
        private = {
            "notes": _notes({"write the case": "Give it a prompt, seed rows, goals and a play."}),
            "goals": {"uses a tool": {"calls": next(iter(self._sketch.world.tools))}},
        }
        tags = [MODEL_DRAFTED] if self._sketch.author else []
        return self._case_files("first-case", tags, public, {}, private)

    def _case_files(
        self, id: str, tags: list[str], public: _Table, world: _Table, private: _Table
    ) -> Iterator[tuple[str, str]]:
        linked = {
            "tags": [*tags, "simulated"] if self._sketch.simulated else tags,
            "instructions": {"file": f"../{_POLICY}"} if self._sketch.policy else None,
            "world": {"extends": f"../{_WORLD}"} | world,
        }
        rules = {"extends": f"../{_RULES}"} | private
        yield f"cases/{id}/case.toml", self._marked(public | linked)
        yield f"graders_private/{id}/{RULES_FILE}", self._marked(rules)

    def _marked(self, table: _Table) -> str:
        if self._sketch.simulated:
            return f"# Simulated: drafted by simple rules, with no model.\n{toml_text(table)}"
        author = self._sketch.author
        return (f"# Model-drafted by {author}.\n" if author else "") + toml_text(table)

    def _disguised(self, table: object) -> _Table:
        disguised: _Table = self._disguise(for_toml(table))
        return disguised


def _notes(texts: dict[str, str]) -> dict[str, dict[str, str]]:
    return {name: {"text": text, "resolution": ""} for name, text in texts.items()}
