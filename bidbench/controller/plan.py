"""What a run would do: its settings, its cases and their order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from bidbench.agents import find_agent
from bidbench.controller.models import config_for_models, with_listed_prices
from bidbench.controller.set_ups import check_profiles
from bidbench.environments import prompts_for
from bidbench.errors import InputError
from bidbench.ledger.extension import order_of_attempts
from bidbench.ledger.manifest import MAX_ATTEMPTS, StopRule
from bidbench.model import validate
from bidbench.paths import BUNDLED, suite_folder
from bidbench.suite.case import Case
from bidbench.suite.config import (
    DEFAULT_CONFIG,
    NO_EFFORT,
    RUBRIC,
    Config,
    Setting,
    config_file,
    load_config,
    with_efforts,
)
from bidbench.suite.load import load_cases
from bidbench.suite.prompts import Prompts


@dataclass(frozen=True)
class Choices:
    """What the user asked for. None leaves the config's value."""

    config: str | None = None
    # In place of a config.
    models: Sequence[str] = ()
    agent: str | None = None
    efforts: str | None = None
    suite: Path | None = None
    cases: Sequence[str] = ()
    tags: Sequence[str] = ()
    limit: int | None = None
    repeats: int | None = None
    stop_early: bool = False
    workers: int | None = None
    deadline_s: float | None = None
    output_tokens: int | None = None
    base_url: str | None = None
    sandbox: str | None = None
    # The address of a Ray cluster to run the attempts on.
    ray: str | None = None


@dataclass(frozen=True)
class Plan:
    config: Config
    # None for the bundled suite.
    suite: Path | None
    cases: list[Case]
    # By case id.
    prompts: dict[str, Prompts]
    schedule: list[tuple[str, str, int]]
    # Setting to case to the reason why its CLI can't be shown that case faithfully.
    unshowable: dict[str, dict[str, str]]
    stop_early: StopRule | None = None


def make_plan(choices: Choices) -> Plan:
    config = choose_config(choices)
    suite = suite_folder(choices.suite).resolve() if choices.suite else None
    cases = load_cases(suite or BUNDLED, choices.cases, choices.tags, choices.limit, config.seed)
    if (size := len(config.settings) * len(cases) * config.repeats) > MAX_ATTEMPTS:
        raise InputError(f"--repeats: {size:,} attempts pass the limit of {MAX_ATTEMPTS:,} a run.")
    check_profiles(config, cases)
    if not any(case.has_model_caller for case in cases):
        config = config.model_copy(update={"caller": None})
    if not _has_rubric(suite or BUNDLED, cases):
        config = config.model_copy(update={"judge": None})
    _check_workspaces(config, cases)
    unshowable = {
        setting.name: reasons for setting in config.settings if (reasons := misfits(setting, cases))
    }
    prompts = {case.id: prompts_for(case, config.budgets) for case in cases}
    order = order_of_attempts(config, list(prompts))
    rule = _stop_rule(config, len(cases)) if choices.stop_early else None
    return Plan(config, suite, cases, prompts, order, unshowable, rule)


def _stop_rule(config: Config, cases: int) -> StopRule:
    # It brings in numpy, which most runs should not wait for.
    from bidbench.stats.stopping import rule_for

    if config.judge:
        raise InputError(
            "--stop-early: the judge of a rubric.md is asked only when the run ends, so no round "
            "could be graded. Leave out --stop-early, or those cases."
        )
    return rule_for(cases * config.repeats, len(config.settings))


def _check_workspaces(config: Config, cases: Sequence[Case]) -> None:
    unable = [s.agent for s in config.settings if not find_agent(s.agent).works_in_workspaces]
    if unable and (case := next((case for case in cases if case.workspace), None)):
        raise InputError(
            f"agent: {case.id} has a workspace, and the adapter of {unable[0]} can't work in one. "
            "Choose another agent, or other cases with --case or --tag."
        )


def _has_rubric(suite: Path, cases: Sequence[Case]) -> bool:
    """By the file's name alone, since this process opens nothing on the private side."""
    return any(Path(suite, "graders_private", case.id, RUBRIC).is_file() for case in cases)


def choose_config(choices: Choices) -> Config:
    fields = _named_config(choices).model_dump()
    given = {"repeats": choices.repeats, "workers": choices.workers, "sandbox": choices.sandbox}
    fields |= {name: value for name, value in given.items() if value is not None}
    budgets = {"deadline_s": choices.deadline_s, "output_tokens": choices.output_tokens}
    for table in ("budgets", "workspace_budgets"):
        fields[table] |= {name: value for name, value in budgets.items() if value is not None}
    config = validate(Config, fields, "the command line")
    return with_listed_prices(with_base_url(config, choices.base_url, {}))


def _named_config(choices: Choices) -> Config:
    if choices.models or choices.agent:
        if choices.config is not None:
            raise InputError("--model and --agent take the place of a config. Leave --config out.")
        return config_for_models(choices.models, choices.agent, choices.efforts, choices.base_url)
    file = config_file(DEFAULT_CONFIG if choices.config is None else choices.config)
    config = load_config(file)
    for setting in config.all_settings:
        check_setting(setting, file)
    return with_efforts(config, choices.efforts, file)


def with_base_url(config: Config, url: str | None, otherwise: Mapping[str, str]) -> Config:
    """`otherwise` has addresses by setting name."""

    def moved(setting: Setting) -> Setting:
        base_url = otherwise.get(setting.name, setting.base_url) if url is None else url
        return validate(Setting, setting.model_dump() | {"base_url": base_url}, "--base-url")

    return config.with_each_setting(moved)


def check_setting(setting: Setting, file: Path | str) -> None:
    try:
        agent = find_agent(setting.agent)
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    if setting.effort not in (*agent.efforts, NO_EFFORT):
        raise InputError(
            f"{file}: efforts: {agent.name} has no effort {setting.effort!r}. Use "
            f"{', '.join(agent.efforts)}, or {NO_EFFORT} for a model that has no such control."
        )
    try:
        agent.protocol(setting)
    except ValueError as error:
        raise InputError(f"{file}: {error}") from None


def misfits(setting: Setting, cases: Sequence[Case]) -> dict[str, str]:
    agent = find_agent(setting.agent)
    traits = agent.traits(setting.version)
    return {case.id: why for case in cases if (why := agent.cannot_show(case, traits))}
