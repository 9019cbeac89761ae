"""Checking drafted rules in the way that lint and the grader will."""

from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from bidbench.authoring.drafting.toml import toml_text
from bidbench.errors import InputError
from bidbench.grading.scenario.fit import rules_for
from bidbench.grading.scenario.rules import RULES_FILE, Rule
from bidbench.suite.case import Case
from bidbench.suite.scenario import World


def check_fit(world: World, group: str, rules: Mapping[str, Rule]) -> None:
    """Raises InputError if a rule's SQL doesn't compile, or it names what the world lacks."""
    case = Case(id="draft", prompt="draft", world=world, answer="json")
    with TemporaryDirectory() as folder:
        file = Path(folder) / RULES_FILE
        file.write_text(toml_text({group: dict(rules)}), encoding="utf-8")
        try:
            rules_for(case, file.parent)
        except InputError as error:
            raise InputError(str(error).removeprefix(f"{file}: ")) from None
