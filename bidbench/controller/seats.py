"""Giving each setting its CLI, its provider and its credential."""

import platform
from collections.abc import Callable, Iterable
from dataclasses import replace

from bidbench.agents import find_agent
from bidbench.agents.install import Installed, install
from bidbench.controller.conversation import Seat
from bidbench.controller.endpoints import live_endpoint
from bidbench.controller.plan import seated
from bidbench.errors import InputError
from bidbench.gateway import aws
from bidbench.gateway.checks import Rules
from bidbench.gateway.upstream import Endpoint
from bidbench.ledger.manifest import Manifest
from bidbench.suite.config import Config, Setting

Installs = dict[tuple[str, str], Installed]


def platform_name() -> str:
    return f"{platform.system()} {platform.release()} {platform.machine()}"


def install_all(settings: Iterable[Setting], say: Callable[[str], None]) -> Installs:
    wanted = dict.fromkeys((setting.agent, setting.version) for setting in settings)
    return {(agent, version): install(agent, version, say) for agent, version in wanted}


def scripted_endpoint(setting: Setting, url: str, variable: str | None = None) -> Endpoint:
    """`variable` is the kind of credential to feign, since a CLI's requests vary by it."""
    kind = variable or next(iter(find_agent(setting.agent).credentials))
    return Endpoint(url, kind, "made-up-for-a-scripted-provider", scripted=True)


def endpoints_of(config: Config, simulated: bool) -> dict[str, Endpoint]:
    if any(setting.provider == "bedrock" for setting in seated(config)):
        aws.require_library()
    return {
        setting.name: scripted_endpoint(setting, "") if simulated else live_endpoint(setting)
        for setting in seated(config)
    }


def seats_of(config: Config, installs: Installs, endpoints: dict[str, Endpoint]) -> dict[str, Seat]:
    def seat(setting: Setting) -> Seat:
        installed = installs[setting.agent, setting.version]
        protocol = find_agent(setting.agent).protocol(setting)
        rules = Rules(setting, config.budgets, installed.build.traits, protocol)
        return Seat(rules, installed.program, endpoints[setting.name])

    return {setting.name: seat(setting) for setting in seated(config)}


def check_builds(manifest: Manifest, installs: Installs) -> None:
    for installed in installs.values():
        if (build := installed.build) not in manifest.builds:
            raise InputError(
                f"{installed.program.hashed}: not the build of {build.agent} {build.version} that "
                "this run began with. Use the same kind of machine and the same bidbench."
            )


def for_checks(seat: Seat) -> Seat:
    return replace(seat, rules=replace(seat.rules, budgets=seat.rules.budgets.for_checks()))


def labelled(seat: Seat, label: str) -> Seat:
    """Tell a scripted provider what it is playing, by the path. A real one is told nothing."""
    if not seat.endpoint.scripted:
        return seat
    return replace(seat, endpoint=replace(seat.endpoint, url=f"{seat.endpoint.url}/{label}"))
