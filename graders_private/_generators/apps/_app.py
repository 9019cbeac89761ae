"""What every Apps case shares: hidden tests that tell rules apart, and the wrong functions.

A case is three files of one name. The module draws the rules and applies them in Python. The
`.txt` file states them. The `.js` file applies them from a `RULES` object and, after READER_MARK,
reads that object back out of the sources.
"""

import json
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from datetime import date, timedelta
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from bidbench.authoring.draft import Draft, solution_beside

from .._common import agency, half_up, people, redraw
from ._template import render

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

R = TypeVar("R", bound="DataclassInstance")
A = TypeVar("A")

READER_MARK = "// The rules, as the sources state them."

PROMPT = """\
{request} The ticket gives its interface, and the other sources give the rules.

Write it in plain JavaScript, with no imports. Hidden tests call `{function}` with one argument \
and compare what it returns. Each call runs in the same engine as the javascript tool, with \
100 million steps and 32 MiB, and can't see the sources. \
Answer with {{"code": "<JavaScript source that defines {function}>"}}."""


class FloatEdgeError(Exception):
    """Sound floating-point code could go either way on this input, so no test uses it."""


def percent_of(amount: int, percent: int | Fraction) -> int:
    """To the nearest whole number."""
    exact = Fraction(amount * percent, 100)
    if exact.denominator == 2:
        raise FloatEdgeError
    return int(half_up(exact, 0))


def exceeds(amount: int, percent: int, of: int) -> bool:
    if amount * 100 == percent * of != 0:
        raise FloatEdgeError
    return amount * 100 > percent * of


def day_in(rng: random.Random, dates: Sequence[date]) -> date:
    """On one of the dates from which a rule changes, the day before, or some months away."""
    offset = rng.choice((0, -1, rng.randint(-120, 120), rng.randint(1, 120)))
    return rng.choice(dates) + timedelta(days=offset)


def coin(rng: random.Random, chance: float = 0.5) -> bool:
    return rng.random() < chance


@dataclass(frozen=True, kw_only=True)
class App(Generic[R, A]):
    module_file: str
    id: str
    title: str
    tier: str
    function: str
    request: str
    rules: R
    solve: Callable[[R, A], object]
    draw_input: Callable[[random.Random, R], A]
    # Shown in the sources with its result.
    example: A
    # For the template, beside the rules' own fields.
    facts: Mapping[str, object] = field(default_factory=dict)
    edge_cases: Mapping[str, A]
    large_inputs: Mapping[str, A] = field(default_factory=dict)
    ordinary_tests: int = 18
    # A mistake's name to the rules that it amounts to, or to a change in the function's text.
    misreadings: Mapping[str, R]
    miscodings: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    keep_inputs: bool = False

    def draft(self, rng: random.Random) -> Draft:
        tests = [
            {"name": name, "args": [value], "expected": self.solve(self.rules, value)}
            for name, value in self._inputs(rng).items()
        ]
        suite = {"function": self.function, "keep_inputs": self.keep_inputs, "tests": tests}
        shared_reader = Path(__file__).with_name("_reader.js").read_text(encoding="utf-8")
        return Draft(
            id=self.id,
            title=self.title,
            workflow="apps",
            tier=self.tier,
            prompt=PROMPT.format(request=self.request, function=self.function),
            sources=render(Path(self.module_file).with_suffix(".txt"), self._facts(rng)),
            tests=suite,
            solution=shared_reader + "\n" + solution_beside(self.module_file),
            wrong={name: {"code": code} for name, code in self._wrong_code()},
            # Indented, these inputs would be several times the size.
            private={"tests.json": _compact(suite).replace('{"name":', '\n{"name":') + "\n"},
        )

    def code(self, rules: R) -> str:
        function, _ = solution_beside(self.module_file).split(READER_MARK)
        return f"const RULES = {json.dumps(asdict(rules), default=str)};\n{function}"

    def _facts(self, rng: random.Random) -> dict[str, object]:
        author, colleague, chief = people(rng, 3)
        return asdict(self.rules) | {
            "agency": agency(rng),
            "author": author,
            "colleague": colleague,
            "chief": chief,
            "ticket": f"EST-{rng.randint(1200, 4800)}",
            "example": _laid_out(self.example),
            "result": _laid_out(self.solve(self.rules, self.example)),
            **self.facts,
        }

    def _inputs(self, rng: random.Random) -> dict[str, A]:
        """Every misreading, and the other side of every choice, fails at least one of them."""
        inputs = dict(self.edge_cases)
        for number in range(1, self.ordinary_tests + 1):
            inputs[f"ordinary input {number}"] = self._draw(rng, None)
        known = [(value, self.solve(self.rules, value)) for value in inputs.values()]
        for name, other in {**self.misreadings, **self._other_choices()}.items():
            if all(self._result(other, value) in (None, right) for value, right in reversed(known)):
                value = inputs[f"catches: {name}"] = self._draw(rng, other)
                known.append((value, self.solve(self.rules, value)))
        return {**inputs, **self.large_inputs}

    def _draw(self, rng: random.Random, other: R | None) -> A:
        def usable(value: A) -> bool:
            if (right := self._result(self.rules, value)) is None:
                return False
            return other is None or self._result(other, value) not in (None, right)

        return redraw(rng, lambda rng: self.draw_input(rng, self.rules), usable)

    def _result(self, rules: R, value: A) -> object:
        try:
            return self.solve(rules, value)
        except FloatEdgeError:
            return None

    def _other_choices(self) -> dict[str, R]:
        values = {each.name: getattr(self.rules, each.name) for each in fields(self.rules)}
        return {
            f"reverses {name}": replace(self.rules, **{name: not value})
            for name, value in values.items()
            if isinstance(value, bool)
        }

    def _wrong_code(self) -> Iterator[tuple[str, str]]:
        for name, rules in self.misreadings.items():
            yield name, self.code(rules)
        for name, (right, wrong) in self.miscodings.items():
            before, after = self.code(self.rules).split(right)
            yield name, before + wrong + after


def _compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def _laid_out(value: Any, indent: str = "    ") -> str:
    """JSON, with each value on one line if it fits."""
    return indent + _nested(value, indent)


def _nested(value: Any, indent: str) -> str:
    flat = json.dumps(value)
    if len(flat) <= 110 or not isinstance(value, dict | list):
        return flat
    inner = indent + "  "
    if isinstance(value, dict):
        members = [f"{json.dumps(key)}: {_nested(item, inner)}" for key, item in value.items()]
    else:
        members = [_nested(item, inner) for item in value]
    return f"{flat[0]}\n{inner}" + f",\n{inner}".join(members) + f"\n{indent}{flat[-1]}"
