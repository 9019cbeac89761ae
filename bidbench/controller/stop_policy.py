"""What the attempts so far mean for the next one: go on, pause or stop."""

from dataclasses import dataclass

from bidbench.ledger.outcomes import OUTCOMES, STRIKES_TO_STOP
from bidbench.ledger.records import Summary
from bidbench.ledger.schedule import Slot
from bidbench.reasons import Reason, because

# A reset that keeps being near is no reset.
_MOST_FRUITLESS_PAUSES = 3


@dataclass
class StopPolicy:
    """The dispatch column of the outcome table, for one controller."""

    max_pause_s: float
    # Why no further attempt may start.
    stop: Reason | None = None
    # Whether an attempt showed the harness or the set-up to be at fault.
    alarm: Reason | None = None
    resume_at: float | None = None
    _strikes: int = 0
    _fruitless_pauses: int = 0

    def halt(self, reason: Reason) -> None:
        self.stop = self.stop or reason

    def see(self, slot: Slot, summary: Summary, now: float) -> None:
        ended = because("attempt_ended", summary.reason, outcome=summary.outcome, **slot._asdict())
        if summary.outcome != "rate_limited":
            self._fruitless_pauses = 0
        match OUTCOMES[summary.outcome].dispatch:
            case "go":
                self._strikes = 0
            case "strike":
                self._strikes += 1
                if self._strikes >= STRIKES_TO_STOP:
                    self.halt(because("failures_in_a_row", ended, failures=self._strikes))
            case "pause":
                self._rate_limited(summary, ended, now)
            case "stop":
                self.halt(ended)
            case "alarm":
                self.alarm = self.alarm or ended
                self.halt(ended)

    def begin_pause(self) -> None:
        self.resume_at = None
        self._fruitless_pauses += 1
        if self._fruitless_pauses > _MOST_FRUITLESS_PAUSES:
            self.halt(because("rate_limit_held", waits=_MOST_FRUITLESS_PAUSES))

    def _rate_limited(self, summary: Summary, ended: Reason, now: float) -> None:
        reset_s, waited_in_vain = (
            summary.reset_s,
            summary.reason and summary.reason.code == "gave_up",
        )
        if reset_s is not None and reset_s > self.max_pause_s:
            self.halt(because("rate_limit_far_reset", reset_s=reset_s))
        elif reset_s is None or waited_in_vain:
            self.halt(ended)
        else:
            self.resume_at = max(self.resume_at or 0, now + reset_s)
