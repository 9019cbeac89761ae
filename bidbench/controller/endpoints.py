"""Where a setting's requests go and with which credential, by its config and the environment."""

import os
from collections.abc import Sequence

from bidbench.agents import find_agent
from bidbench.errors import InputError
from bidbench.gateway import aws, network
from bidbench.gateway.bedrock import BEARER_VARIABLE
from bidbench.gateway.upstream import Endpoint
from bidbench.model import validate
from bidbench.suite.config import Setting

# How users point their own CLI at a gateway, by protocol.
_ADDRESS_VARIABLES = {
    "anthropic": ("ANTHROPIC_BASE_URL",),
    "bedrock": ("ANTHROPIC_BEDROCK_BASE_URL", "AWS_ENDPOINT_URL_BEDROCK_RUNTIME"),
    "google": ("GOOGLE_GEMINI_BASE_URL",),
    "openai": ("OPENAI_BASE_URL",),
}
_GATEWAY_TOKEN = "ANTHROPIC_AUTH_TOKEN"


def live_endpoint(setting: Setting) -> Endpoint:
    """Raises InputError for anything that would keep a request from being sent."""
    agent = find_agent(setting.agent)
    protocol = agent.protocol(setting)
    default = protocol.default_url(setting)
    usual = _usual_address(setting, _ADDRESS_VARIABLES.get(protocol.name, ()), default)
    url = setting.base_url or usual or default
    network.check(url)
    if setting.provider == "bedrock":
        return _with_secret(url, [BEARER_VARIABLE]) or _signed(url, setting)
    variables = [name for name in agent.credentials if name != _GATEWAY_TOKEN]
    # Where the token belongs, it comes first, so that the maker's key stays at home.
    if _GATEWAY_TOKEN in agent.credentials and (url == usual or url != default):
        variables.insert(0 if usual in (None, url) else len(variables), _GATEWAY_TOKEN)
    if endpoint := _with_secret(url, variables):
        return endpoint
    if _GATEWAY_TOKEN in agent.credentials and _read(_GATEWAY_TOKEN):
        raise InputError(
            f"{_GATEWAY_TOKEN}: it is for a gateway, so it is not sent to {default}. "
            "Give the gateway's address with --base-url or ANTHROPIC_BASE_URL."
        )
    first = next(iter(agent.credentials))
    raise InputError(
        f"No credential for {agent.name}. Set {' or '.join(variables)}, as in "
        f"`export {first}=...`, or use --simulate, which needs none."
    )


def _usual_address(setting: Setting, variables: Sequence[str], default: str) -> str | None:
    """Where the user's own CLI goes, and so where their credential is meant to go."""
    if (variable := next(filter(_read, variables), None)) is None:
        return None
    url = _read(variable).rstrip("/")
    if variable == "OPENAI_BASE_URL":
        # By OpenAI's custom it ends in the API's version, which our paths begin with.
        url = url.removesuffix("/v1")
    if setting.base_url in (None, default):
        validate(Setting, setting.model_dump() | {"base_url": url}, variable)
    if setting.base_url == default != url:
        raise InputError(
            f"{variable}: it is {url}, but this run goes to {default}, and your credential may "
            "not be meant for there. Unset the variable, or give its address with --base-url."
        )
    return url


def _with_secret(url: str, variables: Sequence[str]) -> Endpoint | None:
    if (variable := next(filter(_read, variables), None)) is None:
        return None
    secret = _read(variable)
    if not (secret.isascii() and secret.isprintable()) or " " in secret:
        raise InputError(f"{variable}: it holds characters that no credential has.")
    return Endpoint(url, variable, secret)


def _signed(url: str, setting: Setting) -> Endpoint:
    aws.require_credentials()
    return Endpoint(url, "AWS's credential chain", "", signing_region=setting.region)


def _read(variable: str) -> str:
    return os.environ.get(variable, "").strip()
