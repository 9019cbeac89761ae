"""Tools that a world declares: preconditions, then parameterised SQL."""

import json
import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from bidbench.environments.tool import Result
from bidbench.suite.database import Database, Rows
from bidbench.suite.scenario import Action, World

MAX_RESULT_ROWS = 1_000
MAX_RESULT_LENGTH = 100_000


@dataclass(frozen=True)
class Finding:
    """One check that code made of a call, shown as a step."""

    name: str
    passed: bool
    detail: str = ""


def shown(findings: Sequence[Finding]) -> dict[str, Any]:
    return {"checks": [asdict(finding) for finding in findings]} if findings else {}


def refusal(findings: Sequence[Finding]) -> Result | None:
    """What the agent is told if the last of these checks failed."""
    if not findings or findings[-1].passed:
        return None
    last = findings[-1]
    return Result(f"Refused ({last.name}): {last.detail}", is_error=True, detail=shown(findings))


def database_error(error: sqlite3.Error, findings: Sequence[Finding]) -> Result:
    detail = shown(findings) | {"database_error": str(error)}
    return Result(f"The database rejected it: {error}", is_error=True, detail=detail)


def declared_sql_error(error: sqlite3.Error, findings: Sequence[Finding]) -> Result:
    """A broken constraint or an oversized value is the agent's doing. The rest is the case's."""
    result = database_error(error, findings)
    if not isinstance(error, sqlite3.IntegrityError | sqlite3.DataError):
        result.detail["case_fault"] = True
    return result


def table_result(found: Rows, findings: Sequence[Finding]) -> Result:
    """As many whole rows as fit in a result."""
    lines: list[str] = []
    room = MAX_RESULT_LENGTH
    columns = _distinct(found.columns)
    for row in found.rows:
        line = json.dumps(dict(zip(columns, row, strict=True)), ensure_ascii=False)
        if (room := room - len(line) - 2) < 0:
            break
        lines.append(line)
    more = ', "more_rows_not_shown": true' if found.cut or len(lines) < len(found.rows) else ""
    table = {"columns": columns, "rows": found.rows[: len(lines)]}
    text = f'{{"rows": [{", ".join(lines)}]{more}}}'
    return Result(text, detail=shown(findings) | {"table": table})


def _distinct(columns: Sequence[str]) -> list[str]:
    return [f"{c}:{i}" if c in columns[:i] else c for i, c in enumerate(columns)]


def parameters(world: World, action: Action, arguments: Mapping[str, Any]) -> dict[str, object]:
    """What the SQL may name. An argument that was left out is its default, or else NULL."""
    defaults = {
        name: schema.get("default") if isinstance(schema, dict) else None
        for name, schema in action.properties.items()
    }
    given = {name: arguments.get(name, default) for name, default in defaults.items()}
    return given | {"tenant": world.tenant}


def check_preconditions(
    database: Database, action: Action, bound: Mapping[str, object]
) -> list[Finding]:
    """In order, up to the first that fails."""
    findings: list[Finding] = []
    for name, precondition in action.preconditions.items():
        if not database.holds(precondition.holds, bound):
            return [*findings, Finding(name, False, precondition.message)]
        findings.append(Finding(name, True))
    return findings


def carry_out(database: Database, action: Action, bound: Mapping[str, object]) -> Rows:
    found = Rows([], [])
    for statement in action.sql:
        found = database.run(statement, bound, MAX_RESULT_ROWS)
    return found


def call_declared(
    database: Database, world: World, action: Action, arguments: dict[str, Any]
) -> Result:
    bound = parameters(world, action, arguments)
    findings: list[Finding] = []
    try:
        findings = check_preconditions(database, action, bound)
        if refused := refusal(findings):
            return refused
        with database.transaction():
            found = carry_out(database, action, bound)
    except sqlite3.Error as error:
        return declared_sql_error(error, findings)
    if found.columns:
        return table_result(found, findings)
    return Result('{"done": true}', detail=shown(findings))
