"""What one CLI's side of an attempt is held to."""

import re
from dataclasses import dataclass, replace

from bidbench.errors import InputError
from bidbench.ledger.manifest import FORMAT, Manifest, Traits
from bidbench.ledger.transcript import Lane
from bidbench.plugins import adapter
from bidbench.replay.api import Api
from bidbench.replay.failures import Resending
from bidbench.suite.config import Budgets, Config, Setting

# The rules of the method: our tools alone, and one request at a time.
STRICT = "strict"
# Those of a CLI as it ships: its own tools, and any number of conversations.
SHIPPED = "shipped"


@dataclass(frozen=True)
class Terms:
    setting: Setting
    budgets: Budgets
    traits: Traits
    api: Api
    # The name of the rules.
    rules: str = STRICT
    # None if any failed request ends its attempt.
    resending: Resending | None = None
    # The format that the run began in.
    format: int = FORMAT
    # The provider has answered for this model at this address before.
    was_probed: bool = True

    def is_served_model(self, name: str) -> bool:
        model = self.setting.model
        return name == model or name in self.setting.served_as or self._is_snapshot(name, model)

    def other_model(self, name: object) -> str | None:
        """Which of the setting's `other_models` this is, if it is not its own."""
        if not isinstance(name, str) or self.is_served_model(name):
            return None
        return next((m for m in self.setting.other_models if self._is_snapshot(name, m)), None)

    def _is_snapshot(self, name: str, model: str) -> bool:
        plain = self.api.plain_name
        snapshot = re.escape(plain(model)) + r"(-\d{8}|-\d{4}-\d\d-\d\d)?"
        return re.fullmatch(snapshot, plain(name)) is not None


def budgets_under(rules: str, config: Config) -> Budgets:
    return config.workspace_budgets if rules == SHIPPED else config.budgets


def resending_of(config: Config) -> Resending | None:
    return Resending(config.max_pause_s) if config.resend else None


def terms_for_checks(manifest: Manifest, setting_name: str, rules: str = STRICT) -> Terms:
    """Those of a probe or a canary."""
    terms = terms_of(manifest, setting_name, rules)["agent"]
    resending = terms.resending and terms.resending.for_checks()
    setting, budgets = terms.setting.without_set_up(), terms.budgets.for_checks()
    return replace(terms, setting=setting, budgets=budgets, resending=resending, was_probed=False)


def terms_of(manifest: Manifest, setting_name: str, rules: str = STRICT) -> dict[Lane, Terms]:
    """The terms of an attempt of this setting, as the run froze them."""

    def terms(setting: Setting, rules: str) -> Terms:
        try:
            api = adapter(setting.agent).protocol(setting)
        except ValueError as error:
            raise InputError(f"The setting {setting.name}: {error}") from None
        traits, resending = manifest.build(setting).traits, resending_of(config)
        budgets = budgets_under(rules, config)
        return Terms(setting, budgets, traits, api, rules, resending, manifest.format)

    config = manifest.config
    agent = next(setting for setting in config.all_settings if setting.name == setting_name)
    lanes: dict[Lane, Terms] = {"agent": terms(agent, rules)}
    if config.caller:
        lanes["caller"] = terms(config.caller, STRICT)
    return lanes
