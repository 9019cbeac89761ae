"""The checks that a query passes before it runs.

sqlglot only reads the query. What runs is the agent's own text, inside a wrapper that replaces
each table by the tenant's rows of it, so no translation can change its meaning.
"""

import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import sqlglot
from sqlglot import exp
from sqlglot.errors import ParseError, SqlglotError
from sqlglot.tokenizer_core import Token, TokenType

from bidbench.environments.world.declared import Finding
from bidbench.suite.scenario import SqlAccess, Table, World

_UNSAFE = re.compile(
    r"load_extension|(read|write)file|edit|eval|sleep|random(blob)?|zeroblob"
    r"|(total_)?changes|last_insert_rowid|(sqlite|pragma|pg|fts\d)_\w*",
    re.IGNORECASE,
)
_WRITES = (exp.DML, exp.DDL, exp.Into, exp.Command, exp.Lock)
_ROW_FUNCTIONS = ("json_each", "json_tree")


@dataclass(frozen=True)
class Guarded:
    # Up to the first that failed.
    findings: list[Finding]
    # What to run, with the parameter :tenant. Empty if a check failed.
    sql: str = ""


def guard(query: str, world: World, access: SqlAccess) -> Guarded:
    # It would otherwise warn on the user's terminal of every statement that it doesn't know.
    logging.getLogger("sqlglot").setLevel(logging.CRITICAL)
    try:
        tokens = [
            t for t in sqlglot.tokenize(query, "sqlite") if t.token_type != TokenType.SEMICOLON
        ]
        parsed = sqlglot.parse(query, "sqlite")
    except Exception as error:  # On odd input sqlglot raises more than its own errors.
        return Guarded([Finding("parses", False, _parse_fault(error))])
    statements = [s for s in parsed if s is not None and not isinstance(s, exp.Semicolon)]
    tables = {name.lower(): world.tables[name] for name in access.tables}
    findings = [Finding("parses", True)]
    for finding in _findings(statements, tokens, tables, world.tenant):
        findings.append(finding)
        if not finding.passed:
            return Guarded(findings)
    findings.append(Finding("row limit", True, f"at most {access.row_limit} rows"))
    return Guarded(findings, _scoped(query[tokens[0].start : tokens[-1].end + 1], tables))


def _parse_fault(error: Exception) -> str:
    if isinstance(error, ParseError) and error.errors:
        first = error.errors[0]
        return f"syntax error near {first['highlight']!r:.60} on line {first['line']}."
    if isinstance(error, RecursionError):
        return "the query is nested too deeply."
    return "a quote or comment is left open." if isinstance(error, SqlglotError) else "not SQL."


def _findings(
    statements: list[exp.Expr], tokens: list[Token], tables: dict[str, Table], tenant: object
) -> Iterator[Finding]:
    """Each is worked out only if those before it passed."""
    count = len(statements)
    yield _finding("one statement", count != 1 and f"send one statement, not {count}.")
    tree = statements[0]
    reads = isinstance(tree, exp.Select | exp.SetOperation) and not tree.find(*_WRITES)
    yield _finding("select only", not reads and "only SELECT is allowed.")
    called = (t.text for t, after in pairwise(tokens) if after.token_type == TokenType.L_PAREN)
    unsafe = sorted({name.lower() for name in called if _UNSAFE.fullmatch(name)})
    yield _finding("no unsafe function", bool(unsafe) and f"{', '.join(unsafe)} is not allowed.")
    named = sorted(set(_tables_read(tree)))
    barred = ", ".join(name for name in named if name not in tables)
    fault = barred and f"{barred} is not among the tables you can read: {', '.join(tables)}."
    # SQLite reads `x IN name` as a query of that table, and sqlglot doesn't.
    after_in = {after.token_type for t, after in pairwise(tokens) if t.token_type == TokenType.IN}
    if after_in - {TokenType.L_PAREN}:
        fault = "after IN, put a list or a SELECT in round brackets."
    yield _finding("allowed tables", fault, ", ".join(named))
    yield _tenant_scope(tree, {name: tables[name] for name in named}, tenant)


def _finding(name: str, fault: str | bool, otherwise: str = "") -> Finding:
    return Finding(name, not fault, str(fault or otherwise))


def _tables_read(tree: exp.Expr) -> Iterator[str]:
    """In lower case. A name with a schema keeps it, and so is never an allowed one."""
    for table in tree.find_all(exp.Table):
        if table.arg_key == "indexed":
            continue
        name = ".".join(part.name or part.key for part in table.parts).lower()
        if name not in _ROW_FUNCTIONS and name not in _own_names(table):
            yield name


def _own_names(node: exp.Expr) -> set[str]:
    """What the WITH clauses around `node` define. In SQLite each sees all its siblings."""
    names: set[str] = set()
    around = node.parent
    while around is not None:
        if isinstance(around, exp.Query):
            names |= {cte.alias.lower() for cte in around.ctes if "." not in cte.alias}
        around = around.parent
    return names


def _tenant_scope(tree: exp.Expr, tables: dict[str, Table], tenant: object) -> Finding:
    owned = {name: table.tenant_column for name, table in tables.items() if table.tenant_column}
    # A name such as `id` says whose row it is in one table, and something else in another.
    plain = {c.lower() for t in tables.values() for c in t.columns if c != t.tenant_column}
    telling = {column.lower() for column in owned.values()} - plain
    for test in tree.find_all(exp.EQ, exp.In):
        sides = [test.this, test.expression, *test.expressions]
        about = any(isinstance(s, exp.Column) and s.name.lower() in telling for s in sides)
        # Refused, since an empty result would read as "they have none".
        if about and any(isinstance(s, exp.Literal) and s.name != str(tenant) for s in sides):
            return _finding("tenant scope", f"you can read only the rows of tenant {tenant}.")
    scoped = ", ".join(f"{name}.{column} = {tenant!r}" for name, column in owned.items())
    return _finding("tenant scope", False, scoped or "no table of a tenant is read")


def _scoped(query: str, tables: dict[str, Table]) -> str:
    shadows = ", ".join(
        f'"{name}" AS NOT MATERIALIZED '
        f'(SELECT * FROM main."{name}" WHERE "{table.tenant_column}" = :tenant)'
        for name, table in tables.items()
        if table.tenant_column
    )
    return f"WITH {shadows} SELECT * FROM (\n{query}\n)" if shadows else query
