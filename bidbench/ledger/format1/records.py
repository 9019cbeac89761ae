"""The records and events of format 1, as those of format 2. Its sentences stay, as quotations."""

import json
from typing import Any

from bidbench.ledger.events import MAIN
from bidbench.ledger.evidence import RawEntry
from bidbench.ledger.transcript import WORLD, Lane
from bidbench.reasons import quoted
from bidbench.shapes import field, objects, optional

# The stop reasons that it knew. Any other was `unclassified`.
STOP_WORDS = frozenset(
    """end_turn stop_sequence tool_use max_tokens refusal model_context_window_exceeded
    max_output_tokens content_filter invalid_prompt context_length_exceeded
    STOP MALFORMED_FUNCTION_CALL UNEXPECTED_TOOL_CALL MAX_TOKENS SAFETY RECITATION LANGUAGE
    BLOCKLIST PROHIBITED_CONTENT SPII""".split()  # noqa: SIM905
)
# The reason of a Stop to its code, and to the fact that takes its sentence.
_STOPS = {
    "done": ("done", None),
    "deadline": ("deadline", None),
    "context": ("context_full", None),
    "unshowable": ("unshowable", "why"),
}


def upgrade_record(record: dict[str, Any]) -> dict[str, Any]:
    match record.get("kind"):
        case "finished" | "probe":
            return record | {"summary": _summary(field(record, "summary", dict))}
        case "canary":
            return record | {"checks": list(map(_check, objects(record, "checks")))}
        case "paused" | "closed" if reason := optional(record, "reason", str):
            return record | {"reason": quoted(reason)}
    return record


def _summary(summary: dict[str, Any]) -> dict[str, Any]:
    detail, caller = optional(summary, "detail", str), optional(summary, "caller", dict)
    return {name: value for name, value in summary.items() if name != "detail"} | {
        "reason": quoted(detail),
        "caller": _summary(caller | {"caller": None}) if caller else None,
    }


def _check(check: dict[str, Any]) -> dict[str, Any]:
    fault = None if field(check, "passed", bool) else quoted(optional(check, "detail", str))
    return {"claim": quoted(field(check, "name", str)), "fault": fault}


class EventUpgrade:
    """Format 1 had one request at a time, so a response belongs to the last one of its lane."""

    def __init__(self) -> None:
        self._requests: dict[Lane, int] = {}

    def __call__(self, raw: RawEntry) -> RawEntry:
        fields, last = raw.fields, self._requests.get(raw.lane, 0)
        match raw.name:
            case "Frame" | "Response" | "Hangup":
                fields = fields | {"request": last}
            case "Request":
                self._requests[raw.lane] = last + 1
                size = len(json.dumps(fields.get("body")))
                fields = fields | {"id": last + 1, "conversation": MAIN, "size_bytes": size}
            case "State":
                fields = {"environment": WORLD, "left": fields.get("tables")}
            case "Stop":
                code, fact = _STOPS.get(field(fields, "reason", str), ("cli_failed", "said"))
                fields = {"code": code, "facts": {fact: fields.get("detail")} if fact else {}}
        return raw._replace(fields=fields)
