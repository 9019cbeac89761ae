"""Actions that an agent can only propose. Code checks them, and a person decides."""

import sqlite3
from typing import Any

from bidbench.environments.tool import Result
from bidbench.environments.world.declared import (
    Finding,
    carry_out,
    check_preconditions,
    declared_sql_error,
    parameters,
    refusal,
    shown,
)
from bidbench.suite.database import Database
from bidbench.suite.scenario import PROPOSALS_TABLE, Proposal, World

NOTICE = "This only makes a proposal. Nothing is carried out unless a person approves it."
_RECORD = (
    f"INSERT INTO {PROPOSALS_TABLE} (action, arguments, status) "
    "VALUES (:action, :arguments, :status) RETURNING id"
)
# A decision to the status that it leaves, and to what the agent is told.
_DECISIONS = {
    None: ("pending", "It is waiting for a person, and nothing has been carried out."),
    "approve": ("approved", "A person approved it, and it has been carried out."),
    "reject": ("rejected", "A person rejected it, and nothing has been carried out."),
}


def propose(database: Database, world: World, name: str, arguments: dict[str, Any]) -> Result:
    proposal = world.proposals[name]
    bound = parameters(world, proposal, arguments)
    status, _ = _DECISIONS[proposal.decision]
    findings: list[Finding] = []
    try:
        findings = check_preconditions(database, proposal, bound)
        if refused := refusal(findings):
            return refused
        with database.transaction():
            record = {"action": name, "arguments": arguments, "status": status}
            [[number]] = database.run(_RECORD, record).rows
            if proposal.decision == "approve":
                carry_out(database, proposal, bound)
    except sqlite3.Error as error:
        return declared_sql_error(error, findings)
    return _recorded(proposal, number, findings)


def _recorded(proposal: Proposal, number: object, findings: list[Finding]) -> Result:
    status, told = _DECISIONS[proposal.decision]
    detail = shown(findings) | {"proposal": {"id": number, "status": status}}
    if proposal.decision:
        reason = f": {proposal.reason}" if proposal.reason else "."
        detail["person"] = status.capitalize() + reason
        told += f" Their reason{reason}" if proposal.reason else ""
    return Result(f"Proposal {number} passed its checks. {told}", detail=detail)
