"""What to tell a user whose provider failed a check."""

from bidbench.controller.machine import Answered
from bidbench.controller.resolve import ResolvedSetting
from bidbench.errors import InputError, StoppedError
from bidbench.gateway.network import proxy_for
from bidbench.ledger.events import Request
from bidbench.ledger.evidence import decode
from bidbench.ledger.outcomes import OUTCOMES
from bidbench.ledger.records import Summary
from bidbench.reasons import Reason
from bidbench.suite.config import NO_EFFORT

_NOT_THE_API = ("unreadable_frame", "stream_ended_early", "no_stop_reason")


class ProbeError(InputError):
    """The provider's address, the credential or the model is wrong."""


def advice(resolved: ResolvedSetting, answered: Answered) -> ProbeError | StoppedError:
    endpoint, summary = resolved.endpoint, answered.played.summary
    reason = summary.reason or Reason(code="")
    reason = reason.cause or reason
    if reason.code == "cost_cap":
        return StoppedError(
            f"Nothing more was sent: {reason}. Give a higher --max-cost, or lower the config's "
            "budgets.output_tokens"
        )
    lines = [f"The check of {endpoint.url} failed, and no attempt was spent: {summary.detail}"]
    if proxy := None if endpoint.scripted else proxy_for(endpoint.url):
        lines.append(
            f"It went through the proxy {proxy.url}. NO_PROXY lists the hosts to reach directly."
        )
    requests = (e.event for e in decode(answered.evidence) if isinstance(e.event, Request))
    path = next((request.path.partition("?")[0] for request in requests), "")
    if cure := _cure_for_request(resolved, reason, path) or _cure_for_outcome(resolved, summary):
        return ProbeError("\n".join([*lines, cure]))
    return StoppedError("\n".join(lines))


def _cure_for_request(resolved: ResolvedSetting, reason: Reason, path: str) -> str | None:
    setting, status, said = resolved.setting, reason.facts.get("status"), reason.facts.get("said")
    expected = f"{setting.agent} needs {resolved.protocol.title} at {resolved.endpoint.url}{path}"
    if status == 404 and setting.model in str(said):
        return f"The provider has no model {setting.model}. Check the model's name."
    if status in (404, 405):
        return f"{expected}, and that path gave {status}. Check the address, and the agent."
    if reason.code in _NOT_THE_API:
        return f"{expected}, and what came from there is not its stream. Check the address."
    words = str(said).lower() if status == 400 else ""
    if setting.effort != NO_EFFORT and any(w in words for w in ("effort", "thinking level")):
        return (
            f"{setting.model} does not take the effort {setting.effort}. Leave that out, or for a "
            f'model with no such control put efforts = ["{NO_EFFORT}"] in the config.'
        )
    if setting.betas and any(w in words for w in ("beta", "extra inputs", "context_management")):
        return "If this is a gateway that refuses new features, put betas = false in the config."
    return None


def _cure_for_outcome(resolved: ResolvedSetting, summary: Summary) -> str | None:
    """None if the set-up may be right, and the provider is in trouble."""
    match summary.outcome:
        case "connection_failed":
            return (
                "Check the address. If it has a certificate authority of its own, name that file "
                "in NODE_EXTRA_CA_CERTS."
            )
        case "account_failed":
            return f"Check {resolved.endpoint.variable}, and that its account has credit."
        case "client_limit":
            return "The model's context must hold the CLI's prompt and the output."
    if OUTCOMES[summary.outcome].cause in ("infrastructure", "budget"):
        return None
    if summary.served_model and not resolved.terms().is_served_model(summary.served_model):
        return "If that is the same model, ask for it by that name, or add it to served_as."
    return "The provider refused the request. Check the address and the model's name."
