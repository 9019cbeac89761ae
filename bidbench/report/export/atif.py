"""Harbor's Agent Trajectory Interchange Format: one trajectory for each attempt that has ended."""

import json
from collections.abc import Iterator
from datetime import datetime, timedelta
from hashlib import sha256
from math import isfinite
from pathlib import Path
from typing import Any

from bidbench.errors import InputError
from bidbench.ledger.folder import REPORT, RunFolder
from bidbench.ledger.transcript import MAIN, Call, Ran, Replied, Said
from bidbench.report.export.flat import flat_row
from bidbench.stats.rows import Row, replay_of, rows_of
from bidbench.text import well_formed

Json = dict[str, Any]


def atif_lines(run: RunFolder) -> Iterator[str]:
    return (json.dumps(trajectory) + "\n" for _, trajectory in _trajectories(run))


def write_atif(run: RunFolder, out: Path) -> int:
    """One file for each trajectory, as Harbor's tools take them. Returns how many."""
    target, root = out.resolve(), run.path.resolve()
    if target.is_relative_to(root) and not target.is_relative_to(root / REPORT):
        raise InputError(f"--out: {out} is inside the run, which would then fail its audit.")
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"--out: {out} is not an empty folder. Choose another.")
    out.mkdir(parents=True, exist_ok=True)
    written = 0
    for row, trajectory in _trajectories(run):
        (out / f"{row.attempt}.json").write_text(json.dumps(trajectory, indent=2) + "\n")
        written += 1
    return written


def _trajectories(run: RunFolder) -> Iterator[tuple[Row, Json]]:
    return ((row, _portable(_trajectory(run, row))) for row in rows_of(run) if row.outcome)


def _trajectory(run: RunFolder, row: Row) -> Json:
    setting = next(s for s in run.manifest.config.settings if s.name == row.setting)
    name = f"{sha256(run.manifest.created.encode()).hexdigest():.16}-{row.attempt}"
    # The format wants at least one step, and an attempt can end before its prompt.
    steps = _steps(run, row, setting.effort) or [
        {"source": "system", "message": f"{row.outcome}: {row.detail}"}
    ]
    return _known(
        schema_version="ATIF-v1.8",
        session_id=name,
        trajectory_id=name,
        agent={"name": setting.agent, "version": setting.version, "model_name": setting.model},
        notes="Simulated: no model answered." if row.simulated else None,
        steps=[{"step_id": number, **step} for number, step in enumerate(steps, 1)],
        final_metrics=_known(
            total_prompt_tokens=row.prompt_tokens,
            total_completion_tokens=row.output_tokens,
            total_cached_tokens=row.cache_read_tokens,
            total_cost_usd=None if row.cost_is_lower_bound else row.cost_cached_usd,
            total_steps=len(steps),
        ),
        extra=flat_row(row),
    )


def _steps(run: RunFolder, row: Row, effort: str) -> list[Json]:
    began = datetime.fromisoformat(run.started[row.attempt].at)
    steps = replay_of(run, row).transcript.steps
    # An id can come again in another conversation, so calls are told apart by identity.
    results = {id(step.call): step for step in steps if isinstance(step, Ran)}
    return [
        {"timestamp": (began + timedelta(seconds=step.at_s)).isoformat(timespec="milliseconds")}
        | (
            {"source": "user", "message": step.text}
            if isinstance(step, Said)
            else _reply(step, results)
            | _known(model_name=step.model or row.served_model, reasoning_effort=effort)
        )
        for step in steps
        if not isinstance(step, Ran)
    ]


def _reply(reply: Replied, results: dict[int, Ran]) -> Json:
    usage = reply.usage
    observed = [
        {"source_call_id": call.id, "content": ran.text, "extra": {"is_error": ran.is_error}}
        for call in reply.calls
        if (ran := results.get(id(call))) and ran.at_s >= reply.at_s
    ]
    return _known(
        source="agent",
        message=reply.text,
        reasoning_content=reply.thinking or None,
        tool_calls=[_call(call) for call in reply.calls] or None,
        observation={"results": observed} if observed else None,
        llm_call_count=1,
        metrics=_known(
            prompt_tokens=usage.prompt,
            completion_tokens=usage.output,
            cached_tokens=None if usage.prompt is None else usage.cache_read,
            cost_usd=None if None in (usage.prompt, usage.output) else reply.cost_cached_usd,
        ),
        extra=_known(
            duration_s=reply.duration_s,
            stop=reply.stop,
            error=reply.error,
            conversation=None if reply.conversation == MAIN else reply.conversation,
        ),
    )


def _call(call: Call) -> Json:
    return _known(
        tool_call_id=call.id,
        function_name=call.name,
        arguments=call.arguments or {},
        extra={"arguments_unreadable": True} if call.arguments is None else None,
    )


def _known(**fields: object) -> Json:
    return {name: value for name, value in fields.items() if value is not None}


def _portable(value: Any) -> Any:
    """Without lone surrogates and infinities, which strict readers of JSON refuse."""
    if isinstance(value, dict):
        return {well_formed(name): _portable(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_portable(item) for item in value]
    if isinstance(value, float) and not isfinite(value):
        return str(value)
    return well_formed(value) if isinstance(value, str) else value
