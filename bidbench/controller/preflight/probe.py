"""One tiny unscored request, so that a wrong key, address or model costs no attempts."""

from collections.abc import Iterable
from dataclasses import dataclass

from bidbench.controller.machine import Machine
from bidbench.controller.resolve import ResolvedSetting
from bidbench.errors import BidbenchError, InputError, StoppedError
from bidbench.gateway.network import proxy_for
from bidbench.ledger.outcomes import OUTCOMES
from bidbench.ledger.records import Probe, Summary
from bidbench.ledger.writer import Ledger
from bidbench.suite.case import Case

_CASE = Case(id="probe", prompt="This is a connection check. Reply with OK.", answer="text")


class ProbeError(InputError):
    """The provider's address, the credential or the model is wrong."""


@dataclass(frozen=True)
class ProbeResult:
    setting: str
    summary: Summary
    evidence: bytes
    # What to mend, unless the provider answered with the right model.
    error: BidbenchError | None

    def enter_in(self, ledger: Ledger) -> None:
        """Record it, and raise its error."""
        setting, passed = self.setting, self.error is None
        ledger.seal(
            "probes/{}.jsonl",
            self.evidence,
            lambda file, sha256: Probe(
                file=file, sha256=sha256, setting=setting, passed=passed, summary=self.summary
            ),
        )
        if self.error:
            raise self.error


async def probe_each_provider(
    machine: Machine, settings: Iterable[ResolvedSetting]
) -> list[ProbeResult]:
    """Efforts share a connection, a credential and a model, so the first speaks for all."""
    distinct: dict[object, ResolvedSetting] = {}
    for each in settings:
        distinct.setdefault((each.setting.agent, each.setting.model, each.endpoint), each)
    return [await probe(machine, resolved) for resolved in distinct.values()]


async def probe(machine: Machine, resolved: ResolvedSetting) -> ProbeResult:
    answered = await machine.ask(
        resolved.for_checks("probe"), _CASE, enough=lambda referee: referee.meter.served_model
    )
    summary = answered.played.summary
    passed = resolved.terms().is_served_model(summary.served_model or "")
    error = None if passed else advice(resolved, summary)
    return ProbeResult(resolved.setting.name, summary, answered.evidence, error)


def advice(resolved: ResolvedSetting, summary: Summary) -> ProbeError | StoppedError:
    endpoint = resolved.endpoint
    told = f"The check of {endpoint.url} failed, and no attempt was spent: {summary.detail}"
    proxy = None if endpoint.scripted else proxy_for(endpoint.url)
    if proxy:
        told += (
            f"\nIt went through the proxy {proxy.url}. NO_PROXY lists the hosts to reach directly."
        )
    if summary.outcome == "connection_failed":
        return ProbeError(
            f"{told}\nCheck the address. If it has a certificate authority of its own, name that "
            "file in NODE_EXTRA_CA_CERTS."
        )
    if summary.outcome == "client_limit":
        return ProbeError(f"{told}\nThe model's context must hold the CLI's prompt and the output.")
    if OUTCOMES[summary.outcome].cause in ("infrastructure", "budget"):
        return StoppedError(told)
    if summary.served_model:
        return ProbeError(f"{told}\nIf that is the same model, add it to the config's served_as.")
    return ProbeError(f"{told}\nCheck {endpoint.variable}, the address and the config's model.")
