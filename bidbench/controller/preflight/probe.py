"""One tiny unscored request, so that a wrong key, address or model costs no attempts."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

from bidbench.changes import side_by_side
from bidbench.controller.machine import Machine
from bidbench.controller.preflight.advice import advice
from bidbench.controller.resolve import ResolvedSetting
from bidbench.errors import BidbenchError
from bidbench.ledger.records import Probe, Summary
from bidbench.ledger.writer import Ledger
from bidbench.reasons import because
from bidbench.replay.referee import Referee
from bidbench.suite.case import Case

_CASE = Case(id="probe", prompt="This is a connection check. Reply with OK.", answer="text")


@dataclass(frozen=True)
class ProbeResult:
    setting: str
    summary: Summary
    evidence: bytes
    # What to mend, unless the provider answered with the right model.
    error: BidbenchError | None

    def record_in(self, ledger: Ledger) -> None:
        setting, passed = self.setting, self.error is None
        ledger.seal(
            "probes/{}.jsonl",
            self.evidence,
            lambda file, sha256: Probe(
                file=file, sha256=sha256, setting=setting, passed=passed, summary=self.summary
            ),
        )


async def probe_each_provider(
    machine: Machine, settings: Iterable[ResolvedSetting]
) -> list[ProbeResult]:
    """A model may not take every effort, so each is tried. The first goes alone, since a wrong
    key or address would fail them all."""
    distinct: dict[object, ResolvedSetting] = {}
    for each in settings:
        effort = None if each.endpoint.scripted else each.setting.effort
        distinct.setdefault((each.setting.agent, each.setting.model, effort, each.endpoint), each)
    first, *others = distinct.values()
    results = [await probe(machine, first)]
    if results[0].error is None:
        results += await side_by_side([partial(probe, machine, each) for each in others])
    return results


async def probe(machine: Machine, resolved: ResolvedSetting) -> ProbeResult:
    """Some errors come only after the response has begun, so it waits for output. Under a cap it
    waits for the end, as a response that is cut short counts at its worst."""

    def has_output(referee: Referee) -> bool:
        return any(each.reading.has_output for each in referee.meter.exchanges.values())

    def has_ended(referee: Referee) -> bool:
        return has_output(referee) and not referee.meter.open

    enough = has_ended if machine.is_capped else has_output
    answered = await machine.ask(resolved.for_checks("probe"), _CASE, enough)
    summary = answered.played.summary
    # Whatever the model made of the question, it was reached.
    reached = summary.outcome in ("completed", "refusal", "output_limit") or (
        summary.reason == because("heard_enough")
    )
    passed = reached and resolved.terms().is_served_model(summary.served_model or "")
    error = None if passed else advice(resolved, answered)
    return ProbeResult(resolved.setting.name, summary, answered.evidence, error)
