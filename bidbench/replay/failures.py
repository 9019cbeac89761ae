"""What a failed try means, and whether its request may be sent again."""

from dataclasses import dataclass

from bidbench.reasons import Reason
from bidbench.replay.api import FailureKind

# A provider that fails for this long is down.
ERRORS_S = 60.0
_LONGEST_BACK_OFF_S = 8.0


@dataclass(frozen=True)
class Failure:
    kind: FailureKind
    reason: Reason
    # The wait that the provider asked for.
    reset_s: float | None = None

    def wait_s(self, earlier_tries: int) -> float:
        """The provider's own wait, or a back-off. Even a wait of nothing grows with each try."""
        first_s = 0.5 if self.reset_s is None else 0.05
        back_off_s = min(first_s * 2.0 ** min(earlier_tries, 10), _LONGEST_BACK_OFF_S)
        return max(self.reset_s or 0, back_off_s)


@dataclass(frozen=True)
class Resending:
    """For how long one request is sent again, counting its failed tries and the waits."""

    rate_limit_s: float
    # When nothing came that looks like the API: no connection, or one that broke.
    broken_s: float = ERRORS_S

    def for_checks(self) -> "Resending":
        """A wrong address should be told of at once."""
        return Resending(self.rate_limit_s, broken_s=2)

    def limit_s(self, kind: FailureKind) -> float | None:
        limits = {"rate_limit": self.rate_limit_s, "provider": ERRORS_S, "broken": self.broken_s}
        return limits.get(kind)
