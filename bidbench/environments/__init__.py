"""What an agent may touch, and what is left afterwards.

An environment is one module that defines `ENVIRONMENT`, a subclass of `base.Environment`. Another
package adds its own through the `bidbench.environments` entry points.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from anyio import to_thread

from bidbench.environments.base import Environment, OpenEnvironment
from bidbench.environments.tool import Tool
from bidbench.errors import InputError
from bidbench.isolation import Backend
from bidbench.isolation.js import Engine
from bidbench.isolation.workplace import Workplace
from bidbench.plugins import kinds
from bidbench.replay.terms import STRICT
from bidbench.suite.case import Case
from bidbench.suite.config import Budgets
from bidbench.suite.prompts import Prompts, caller_system_prompt, system_prompt, task_prompt


def environments_of(case: Case) -> list[Environment]:
    """Raises InputError if the case asks for one that is not installed, or asks amiss."""
    installed: Sequence[Environment] = [
        kind() for kind in kinds(__name__, "ENVIRONMENT", "bidbench.environments")
    ]
    found = [environment for environment in installed if environment.applies(case)]
    where = f"cases/{case.id}/case.toml: environment"
    if unknown := case.environment.keys() - {environment.name for environment in found}:
        raise InputError(f"{where}.{min(unknown)}: no installed package adds that environment.")
    for environment in found:
        try:
            environment.check(case)
        except ValueError as error:
            raise InputError(f"{where}.{environment.name}: {error}") from None
    return found


def require_fit_for_clusters(cases: Iterable[Case]) -> None:
    for case in cases:
        for environment in environments_of(case):
            if not environment.runs_on_clusters:
                raise InputError(
                    f"--ray: {case.id} has a {environment.name}, which is not sent to the nodes "
                    "of a cluster. Run without --ray, or choose other cases with --case or --tag."
                )


def prepare_environments(
    cases: Iterable[Case], suite: Path, backend: Backend, say: Callable[[str], None]
) -> None:
    """Raises InputError, before anything is spent, if a case can't be run here."""
    for case in cases:
        for environment in environments_of(case):
            environment.prepare(case, suite, backend, say)


def prompts_for(case: Case, budgets: Budgets) -> Prompts:
    """In today's wording. A run freezes these, and sends only what it froze."""
    environments = environments_of(case)
    return Prompts(
        system=system_prompt(case, budgets, (each.notice(case) for each in environments)),
        task=task_prompt(case),
        tools=tuple(tool for each in environments for tool in each.tools(case)),
        caller=caller_system_prompt(case) if case.has_model_caller else None,
        rules=next((each.rules for each in environments if each.rules), STRICT),
    )


@dataclass(frozen=True)
class OpenEnvironments:
    # Described as the run froze them.
    tools: list[Tool]
    _by_name: Mapping[str, OpenEnvironment]

    @property
    def workplace(self) -> Workplace | None:
        return next((each.workplace for each in self._by_name.values() if each.workplace), None)

    async def left(self, box: Path) -> dict[str, Any]:
        """What the agent has left, for each environment that keeps anything."""
        found = {
            name: await to_thread.run_sync(each.left_in, box) if each.left_in else each.left()
            for name, each in self._by_name.items()
        }
        return {name: left for name, left in found.items() if left is not None}


@contextmanager
def open_environments(case: Case, prompts: Prompts, engine: Engine) -> Iterator[OpenEnvironments]:
    """Fresh ones, for one attempt."""
    with ExitStack() as stack:
        opened = {e.name: stack.enter_context(e.open(case, engine)) for e in environments_of(case)}
        working = {tool.name: tool for each in opened.values() for tool in each.tools}
        tools = [replace(working[spec.name], spec=spec) for spec in prompts.tools]
        yield OpenEnvironments(tools, opened)
