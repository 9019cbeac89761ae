"""Giving each setting its CLI, its provider and its credential."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace

from bidbench.agents import find_agent
from bidbench.agents.base import Program
from bidbench.agents.install import Installed, install
from bidbench.errors import InputError
from bidbench.gateway.addresses import live_endpoint
from bidbench.gateway.endpoint import Endpoint
from bidbench.gateway.protocol import Protocol
from bidbench.ledger.manifest import FORMAT, Manifest, Traits
from bidbench.replay.failures import Resending
from bidbench.replay.terms import SHIPPED, STRICT, Terms, resending_of
from bidbench.suite.config import Budgets, Config, Setting, WorkspaceBudgets

# By agent and version.
Installs = dict[tuple[str, str], Installed]
# By the setting's name.
Endpoints = Mapping[str, Endpoint]


@dataclass(frozen=True)
class ResolvedSetting:
    """A setting with all that a launch needs."""

    setting: Setting
    budgets: Budgets
    traits: Traits
    program: Program
    endpoint: Endpoint
    resending: Resending | None = None
    # The format that the run began in.
    format: int = FORMAT
    workspace_budgets: WorkspaceBudgets = field(default_factory=WorkspaceBudgets)
    was_probed: bool = True

    @property
    def protocol(self) -> Protocol:
        return protocol_of(self.setting)

    def terms(self, rules: str = STRICT) -> Terms:
        return Terms(
            self.setting,
            self.workspace_budgets if rules == SHIPPED else self.budgets,
            self.traits,
            self.protocol,
            rules,
            self.resending,
            self.format,
            self.was_probed,
        )

    def for_checks(self, label: str) -> "ResolvedSetting":
        resending = self.resending and self.resending.for_checks()
        return replace(
            self.labelled(label),
            budgets=self.budgets.for_checks(),
            workspace_budgets=self.workspace_budgets.for_checks(),
            resending=resending,
            was_probed=False,
        )

    def labelled(self, label: str) -> "ResolvedSetting":
        """Tell a scripted provider what it is playing, by the path. A real one is told nothing."""
        if not self.endpoint.scripted:
            return self
        return replace(self, endpoint=replace(self.endpoint, url=f"{self.endpoint.url}/{label}"))


def protocol_of(setting: Setting) -> Protocol:
    return find_agent(setting.agent).protocol(setting)


def install_all(settings: Iterable[Setting], say: Callable[[str], None]) -> Installs:
    wanted = dict.fromkeys((setting.agent, setting.version) for setting in settings)
    return {(agent, version): install(agent, version, say) for agent, version in wanted}


def check_builds(manifest: Manifest, installs: Installs) -> None:
    for setting in manifest.config.all_settings:
        if installed := installs.get((setting.agent, setting.version)):
            build, frozen = installed.build, manifest.build(setting)
            if build.sha256 != frozen.sha256 or not build.traits.behaves_as(frozen.traits):
                raise InputError(
                    f"{installed.program.hashed}: not the build of {build.agent} {build.version} "
                    "that this run began with. Use the same kind of machine and the same bidbench."
                )


def live_endpoints(config: Config, simulated: bool) -> Endpoints:
    """A simulated run has none. Raises InputError for whatever would keep a request from going."""
    for setting in config.all_settings:
        protocol_of(setting).require_libraries()
    return {
        s.name: live_endpoint(s, protocol_of(s), list(find_agent(s.agent).credentials))
        for s in ([] if simulated else config.all_settings)
    }


def scripted_endpoints(config: Config, url: str, variables: Mapping[str, str]) -> Endpoints:
    """`variables` has the kind of credential to feign, since a CLI's requests vary by it."""

    def endpoint(setting: Setting) -> Endpoint:
        kind = variables.get(setting.name) or next(iter(find_agent(setting.agent).credentials))
        return Endpoint(url, kind, "made-up-for-a-scripted-provider", scripted=True)

    return {setting.name: endpoint(setting) for setting in config.all_settings}


def resolve(
    config: Config, installs: Installs, endpoints: Endpoints, format: int = FORMAT
) -> dict[str, ResolvedSetting]:
    def resolved(setting: Setting) -> ResolvedSetting:
        installed = installs[setting.agent, setting.version]
        traits, endpoint = installed.build.traits, endpoints[setting.name]
        return ResolvedSetting(
            setting,
            config.budgets,
            traits,
            installed.program,
            endpoint,
            resending_of(config),
            format,
            config.workspace_budgets,
        )

    return {setting.name: resolved(setting) for setting in config.all_settings}
