"""One tiny unscored request, so that a wrong key, address or model costs no attempts."""

from dataclasses import dataclass

import anyio

from bidbench.controller.attempt import Job, Machine
from bidbench.controller.conversation import Seat
from bidbench.controller.seats import for_checks, labelled
from bidbench.errors import BidbenchError, InputError, StoppedError
from bidbench.gateway.checks import is_served_model
from bidbench.gateway.network import proxy_for
from bidbench.gateway.wire import Wire
from bidbench.ledger import events
from bidbench.ledger.evidence import Encoder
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


async def probe(machine: Machine, seat: Seat) -> ProbeResult:
    setting, encoder = seat.rules.setting, Encoder()
    lines: list[bytes] = []
    job = Job(_CASE, for_checks(labelled(seat, "probe")))
    async with machine.prepare(job) as attempt, anyio.create_task_group() as group:
        group.start_soon(_stop_once_served, attempt.agent.wire)
        summary = await attempt.play(lambda entry: lines.append(encoder.line(entry)))
        group.cancel_scope.cancel()
    error = None if is_served_model(setting, summary.served_model or "") else advice(seat, summary)
    return ProbeResult(setting.name, summary, b"".join(lines), error)


async def _stop_once_served(wire: Wire) -> None:
    await wire.changes.until(lambda: wire.referee.served_model)
    wire.note(events.Stop("fault", "the probe saw the served model, and needed no more"))


def advice(seat: Seat, summary: Summary) -> ProbeError | StoppedError:
    told = f"The check of {seat.endpoint.url} failed, and no attempt was spent: {summary.detail}"
    proxy = None if seat.endpoint.scripted else proxy_for(seat.endpoint.url)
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
    return ProbeError(
        f"{told}\nCheck {seat.endpoint.variable}, the address and the config's model."
    )
