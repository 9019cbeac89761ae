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
    url = address_of(setting, protocol)
    network.check(url)
    return protocol.endpoint(setting, url, _usual_address(setting, protocol), agent_variables)


def address_of(setting: Setting, protocol: Protocol) -> str:
    """Raises InputError if there is none, or the user's variable is at odds with it."""
    usual = _usual_address(setting, protocol)
    if url := protocol.base_of(setting.base_url or "") or usual or protocol.default_url(setting):
        return url
    raise InputError(
        f"{setting.model}: give its server's address with --base-url, such as "
        "http://127.0.0.1:11434 for Ollama or https://openrouter.ai/api/v1. For a model of "
        "Anthropic, OpenAI or Google, give its full name, such as claude-haiku-5-5."
    )


def _usual_address(setting: Setting, protocol: Protocol) -> str | None:
    """Where the user's own CLI goes, and so where their credential is meant to go."""
    if (variable := next(filter(read_variable, protocol.address_variables), None)) is None:
        return None
    default = protocol.default_url(setting)
    url = protocol.base_of(read_variable(variable).rstrip("/"))
    if (given := setting.base_url and protocol.base_of(setting.base_url)) in (None, default):
        validate(Setting, setting.model_dump() | {"base_url": url}, variable)
    if given == default != url:
        raise InputError(
            f"{variable}: it is {url}, but this run goes to {default}, and your credential may "
            "not be meant for there. Unset the variable, or give its address with --base-url."
        )
    return url
