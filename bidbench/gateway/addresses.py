"""Where a setting's requests go and with which credential, by its config and the environment."""

from collections.abc import Sequence

from bidbench.errors import InputError
from bidbench.gateway import network
from bidbench.gateway.endpoint import Endpoint, read_variable
from bidbench.gateway.protocol import Protocol
from bidbench.model import validate
from bidbench.suite.config import Setting


def live_endpoint(setting: Setting, protocol: Protocol, agent_variables: Sequence[str]) -> Endpoint:
    """Raises InputError for anything that would keep a request from being sent."""
    default = protocol.default_url(setting)
    usual = _usual_address(setting, protocol, default)
    url = protocol.base_of(setting.base_url or "") or usual or default
    network.check(url)
    return protocol.endpoint(setting, url, usual, agent_variables)


def _usual_address(setting: Setting, protocol: Protocol, default: str) -> str | None:
    """Where the user's own CLI goes, and so where their credential is meant to go."""
    if (variable := next(filter(read_variable, protocol.address_variables), None)) is None:
        return None
    url = protocol.base_of(read_variable(variable).rstrip("/"))
    if (given := setting.base_url and protocol.base_of(setting.base_url)) in (None, default):
        validate(Setting, setting.model_dump() | {"base_url": url}, variable)
    if given == default != url:
        raise InputError(
            f"{variable}: it is {url}, but this run goes to {default}, and your credential may "
            "not be meant for there. Unset the variable, or give its address with --base-url."
        )
    return url
