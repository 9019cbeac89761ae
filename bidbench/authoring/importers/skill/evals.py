"""A skill's evals/evals.json, in the format of Anthropic's skill-creator."""

import re
from pathlib import Path
from typing import Annotated

from pydantic import AliasChoices, BeforeValidator, ConfigDict, Field, StringConstraints

from bidbench.errors import InputError
from bidbench.files import read_json
from bidbench.model import Frozen, validate
from bidbench.text import well_formed

EVALS_FILE = "evals/evals.json"


def _tidy(text: object) -> object:
    return well_formed(text).replace("\r\n", "\n").strip() if isinstance(text, str) else text


def _statement(given: object) -> object:
    """Its viewer has each as an object, and people copy that form."""
    if not isinstance(given, dict):
        return _tidy(given)
    if not (text := given.get("text") or given.get("description")):
        raise ValueError('give a sentence, or an object that has one as its "text".')
    return _tidy(text)


_Text = Annotated[str, BeforeValidator(_tidy)]
_Statements = list[Annotated[str, BeforeValidator(_statement), StringConstraints(min_length=1)]]


class Eval(Frozen):
    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True)

    id: str
    name: _Text = Field("", validation_alias=AliasChoices("name", "eval_name"))
    prompt: Annotated[_Text, StringConstraints(min_length=1)]
    expected_output: _Text = ""
    files: list[str] = []
    # skill-creator's schema has the first name, and its guide the second.
    expectations: _Statements = []
    assertions: _Statements = []

    @property
    def case_id(self) -> str:
        return "-".join(
            [
                "eval",
                *re.findall(r"[^\W_]+", self.id.lower().removeprefix("eval").removesuffix(".0")),
            ]
        )[:60]

    @property
    def criteria(self) -> list[str]:
        return list(dict.fromkeys([*self.expectations, *self.assertions]))


def read_evals(skill: Path) -> list[Eval]:
    if not (file := skill / EVALS_FILE).exists():
        raise InputError(f"{skill}: it has no {EVALS_FILE}. skill-creator writes that file.")
    whole = read_json(file)
    listed = whole.get("evals") if isinstance(whole, dict) else whole
    if not (isinstance(listed, list) and listed and all(isinstance(e, dict) for e in listed)):
        raise InputError(f'{file}: evals: expected a list of objects, each with a "prompt".')
    evals: dict[str, Eval] = {}
    for number, fields in enumerate(listed):
        given = {"id": number + 1} | {k: v for k, v in fields.items() if v is not None}
        one = validate(Eval, given, f"{file}: evals.{number}")
        if evals.setdefault(one.case_id, one) is not one:
            raise InputError(f"{file}: evals.{number}: id: another has the id {one.id!r:.80}.")
    return list(evals.values())
