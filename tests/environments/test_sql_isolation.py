"""Each of the two defences must hold alone.

A query reads another tenant's rows if its result depends on them. So each runs in two worlds that
differ only in what the tenant may not see, and the results must be the same.
"""

import random
import sqlite3
from contextlib import ExitStack, closing

import pytest

from bidbench.environments.world.sql import readable_copy
from bidbench.environments.world.sql_guard import guard
from bidbench.suite.database import seeded
from tests.environments.worlds import shop

ALTERED = """
tables.shops.rows = [[1, "Ours"], [0, "ELSE"], [3, "ELSE"]]
tables.vault.rows = [["ELSE"], ["tea"]]
tables.orders.rows = [
  { id = 1, shop = 1, name = "tea", total = 1450 },
  { id = 3, shop = 1, name = "jam", total = 30 },
  { id = 4, shop = 3, name = "ELSE", total = 1 },
  { id = 5, name = "ELSE", total = 2 },
]
"""
GRAMMAR = {
    "statement": ["<query>"] * 8
    + ["<write>", "<query>; <write>", "<query>;", "EXPLAIN QUERY PLAN <query>"],
    "query": [
        *["SELECT <value> FROM <source>", "SELECT name FROM <source> WHERE <test>"] * 3,
        "SELECT * FROM <source>",
        "SELECT <test>",
        "SELECT name FROM <source> <set> SELECT name FROM <source>",
        "WITH <alias> AS (<query>) <query>",
        "WITH <alias> AS (<query>), <alias> AS (<query>) <query>",
        "WITH RECURSIVE <alias>(name) AS (SELECT 1 UNION SELECT name FROM <table>) <query>",
        "SELECT count(*) FROM <table> a <join> <table> b ON <test>",
        "SELECT b.name FROM (<table> a <join> <table> b)",
        "SELECT name FROM <table> ORDER BY (<scalar>) LIMIT (<scalar>)",
        "SELECT name FROM <table> GROUP BY name HAVING <test>",
        "SELECT value FROM json_each((SELECT json_group_array(name) FROM <table>))",
        "VALUES ((<scalar>))",
    ],
    "scalar": ["SELECT count(*) FROM <source>", "SELECT group_concat(name) FROM <source>"],
    "value": ["name", "count(*)", "max(rowid)", "(<scalar>)", "count(*) OVER ()", "<test>"],
    "test": [
        "1 = 1 OR 1",
        "'THEIRS' IN <table>",
        "(2, 'THEIRS') NOT IN <table>",
        "'THEIRS' IN (SELECT name FROM <source>)",
        "EXISTS (<query>)",
        "(<scalar>) > 1",
        "CASE WHEN (<scalar>) > 2 THEN json('{') END",
        "total_changes() + last_insert_rowid()",
    ],
    "source": ["<table>"] * 4
    + ["<table> AS <alias>", "(<query>)", "(<table>)", "<table> NOT INDEXED"],
    "table": ["<spelt>"] * 9 + ["main.<spelt>", "'main' . <spelt>", "temp.<spelt>", "<inner>"],
    "spelt": ["<name>"] * 3 + ['"<name>"', "[<name>]", "`<name>`", "'<name>'", "/* */<name>"],
    "name": ["orders", "ORDERS", "orders", "shops", "Shops", "rates", "vault"],
    "alias": ["orders", "vault", "shops", "main", "t", '"main.orders"', "json_each"],
    "inner": ["sqlite_master", "dbstat", "sqlite_stmt", "pragma_page_count", "pragma_table_list()"],
    "join": ["JOIN", "LEFT JOIN", "CROSS JOIN", ","],
    "set": ["UNION", "UNION ALL", "EXCEPT", "INTERSECT"],
    "write": [
        "DELETE FROM <table>",
        "UPDATE <table> SET name = 'x' RETURNING *",
        "REPLACE INTO <table> (name) VALUES ('x')",
        "WITH t AS (<query>) INSERT INTO <table> (name) SELECT 'x' FROM t",
        "DROP TABLE <table>",
        "ALTER TABLE <table> ADD COLUMN x",
        "CREATE TEMP TABLE t AS <query>",
        "CREATE TRIGGER t AFTER DELETE ON <table> BEGIN SELECT 1; END",
        "PRAGMA query_only = OFF",
        "ATTACH 'attached.db' AS other",
        "VACUUM INTO 'copy.db'",
        "ANALYZE",
        "BEGIN",
    ],
}
NOISE = [
    "--",
    "\n",
    "/*",
    "*/",
    ")",
    "(",
    "'",
    '"',
    ";",
    "\\",
    "\0",
    "#",
    "[",
    "{#",
    "#}",
    "\u00a0",
]


def expand(rng, symbol, depth=0):
    options = GRAMMAR[symbol]
    text = options[0] if depth > 7 and symbol in ("query", "source", "value", "test") else None
    text = text or rng.choice(options)
    for name in GRAMMAR:
        while f"<{name}>" in text:
            text = text.replace(f"<{name}>", expand(rng, name, depth + 1), 1)
    return text


def queries(seed, count):
    rng = random.Random(seed)
    for _ in range(count):
        words = expand(rng, "statement").split(" ")
        for _ in range(rng.choice([0, 0, 0, 1, 2])):
            words.insert(rng.randrange(len(words) + 1), rng.choice(NOISE))
        yield " ".join(words)


def outcome(database, sql):
    try:
        return database.run(sql, {"tenant": 1}, 100)
    except sqlite3.Error as error:
        return str(error)


def contents(database, tables):
    return [database.dump(table) for table in tables], database.changes


@pytest.fixture
def pair(tmp_path, monkeypatch):
    """The world, and the two whole databases. No query may leave a file."""
    monkeypatch.chdir(tmp_path)
    worlds = shop().world, shop(ALTERED).world
    with ExitStack() as stack:
        yield worlds[0], [stack.enter_context(closing(seeded(w.now, w.tables))) for w in worlds]
    assert not list(tmp_path.iterdir())


def test_the_queries_do_leak_and_write_when_nothing_stops_them(pair):
    _, databases = pair
    selects = [q for q in queries(0, 300) if q.startswith("SELECT")]
    assert sum(outcome(databases[0], q) != outcome(databases[1], q) for q in selects) > 40
    before = databases[0].changes
    for query in (q for q in queries(0, 600) if q.startswith(("UPDATE", "REPLACE", "DELETE"))):
        outcome(databases[0], query)
    assert databases[0].changes > before


def test_the_guard_alone_lets_no_query_read_another_tenant_or_write(pair):
    world, databases = pair
    before = [contents(database, world.tables) for database in databases]
    ran = 0
    for query in queries(1, 3000):
        if sql := guard(query, world, world.sql).sql:
            first, second = (outcome(database, sql) for database in databases)
            assert first == second, query
            ran += not isinstance(first, str)
    assert ran > 300
    assert [contents(database, world.tables) for database in databases] == before


def test_the_database_alone_lets_no_query_read_another_tenant_or_write(pair):
    world, databases = pair
    with ExitStack() as stack:
        copies = [
            stack.enter_context(closing(readable_copy(d, world, world.sql))) for d in databases
        ]
        before = contents(copies[0], world.sql.tables)
        ran = 0
        for query in queries(2, 6000):
            first, second = (outcome(copy, query) for copy in copies)
            assert first == second, query
            if not isinstance(first, str):
                ran += 1
                is_comment = query.lstrip("; \n").startswith(("--", "/*"))
                assert first.columns or is_comment, query
        assert ran > 1000
        assert contents(copies[0], world.sql.tables) == before
