import json

import anyio
import pytest

from bidbench.environments.world import open_world
from bidbench.suite import database
from tests.environments.worlds import call, shop

ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "


@pytest.fixture
def world():
    with open_world(shop()) as opened:
        yield opened


def rows(world, query):
    result = call(world, "run_sql", query=query)
    assert not result.is_error, result.text
    return result.detail["table"]["rows"]


def test_every_check_is_shown_in_order(world):
    checks = call(world, "run_sql", query="SELECT * FROM orders").detail["checks"]
    assert [check["name"] for check in checks if check["passed"]] == [
        "parses",
        "one statement",
        "select only",
        "no unsafe function",
        "allowed tables",
        "tenant scope",
        "row limit",
    ]
    assert checks[5]["detail"] == "orders.shop = 1"


@pytest.mark.parametrize(
    ("query", "check"),
    [
        ("SELECT FROM WHERE", "parses"),
        ("SELECT 'open", "parses"),
        ("SELECT 1) UNION SELECT * FROM (vault", "parses"),
        pytest.param("SELECT " + "(" * 5000 + "1" + ")" * 5000, "parses", id="deep"),
        ("-- nothing", "one statement"),
        ("SELECT 1; DELETE FROM orders", "one statement"),
        ("WITH t AS (SELECT 1) DELETE FROM orders", "select only"),
        ("PRAGMA table_info(orders)", "select only"),
        ("SELECT * INTO other FROM orders", "select only"),
        ("SELECT \"LOAD_extension\" /* */ ('x')", "no unsafe function"),
        ("SELECT random()", "no unsafe function"),
        ("SELECT * FROM sqlite_master", "allowed tables"),
        ("SELECT * FROM proposals", "allowed tables"),
        ("SELECT * FROM main.orders", "allowed tables"),
        ("SELECT 'x' IN vault", "allowed tables"),
        ("SELECT (2, 'x') IN 'main'.shops", "allowed tables"),
        ("SELECT * FROM (WITH vault AS (SELECT 1) SELECT * FROM vault), vault", "allowed tables"),
        ("SELECT * FROM orders WHERE shop = 2", "tenant scope"),
        ("SELECT * FROM orders o WHERE o.shop IN (1, 2)", "tenant scope"),
        ("SELECT * FROM shops WHERE 2 = id", "tenant scope"),
    ],
)
def test_the_check_that_refuses_a_query_is_the_last_one_shown(world, query, check, caplog):
    result = call(world, "run_sql", query=query)
    assert result.is_error
    assert [c["name"] for c in result.detail["checks"] if not c["passed"]] == [check]
    assert result.detail["checks"][-1]["name"] == check
    assert not caplog.records


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("select name from ORDERS order by total; -- cheapest first", [["jam"], ["tea"]]),
        ("SELECT count(*) FROM orders WHERE shop = 1 OR 1 = 1", [[2]]),
        ("SELECT count(*) FROM orders WHERE shop <> 1", [[0]]),
        ("SELECT count(*) FROM rates", [[2]]),
        ("WITH big AS (SELECT * FROM orders WHERE total > 99) SELECT count(*) FROM big", [[1]]),
        ("SELECT o.name FROM orders o JOIN shops s ON s.id = o.shop WHERE o.id = 3", [["jam"]]),
        ("SELECT rank() OVER (ORDER BY total) FROM orders ORDER BY id", [[2], [1]]),
        ("SELECT value ->> 'a' FROM json_each('[{\"a\": 4}]')", [[4]]),
        ("SELECT 7 / 2, 'é;', x'00ff', 9e999", [[3, "é;", "00ff", "inf"]]),
    ],
)
def test_ordinary_queries_mean_what_sqlite_takes_them_to_mean(world, query, expected):
    assert rows(world, query) == expected


def test_columns_with_one_name_are_all_shown(world):
    result = call(world, "run_sql", query="SELECT o.name, s.name FROM orders o, shops s LIMIT 1")
    assert list(json.loads(result.text)["rows"][0].values()) == ["tea", "Ours"]


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("CURRENT_TIMESTAMP", "2031-03-04 09:30:00"),
        ("current_date || current_time", "2031-03-0409:30:00"),
        ("date()", "2031-03-04"),
        ("date('NOW', '-1 day')", "2031-03-03"),
        ("datetime('n' || 'ow', 'localtime')", "2031-03-04 09:30:00"),
        ("date(CAST('now' AS BLOB))", "2031-03-04"),
        ("date('now' || char(0) || 'x')", "2031-03-04"),
        ("strftime('%Y now')", "2031 now"),
        ("julianday('now', 'start of day') - julianday('2031-03-01')", 3),
        ("date(NULL)", None),
    ],
)
def test_the_clock_is_frozen_inside_sql(world, expression, expected):
    assert rows(world, f"SELECT {expression}") == [[expected]]


def test_the_agent_is_told_when_rows_are_left_out(world):
    shown = json.loads(call(world, "run_sql", query=ENDLESS + "SELECT i FROM n").text)
    assert shown == {"rows": [{"i": i} for i in range(1, 6)], "more_rows_not_shown": True}
    wide = call(
        world, "run_sql", query=ENDLESS + "SELECT printf('%.*c', 40000, 'x') FROM n LIMIT 4"
    )
    assert len(wide.detail["table"]["rows"]) == 2 and "more_rows_not_shown" in wide.text


def test_a_database_error_goes_back_and_the_next_try_is_a_retry(world):
    queries = ["SELECT nope FROM orders", "SELECT 1", "SELECT 2"]
    failed, retried, later = (call(world, "run_sql", query=query) for query in queries)
    assert failed.is_error and "no such column: nope" in failed.text
    assert [r.detail.get("retry") for r in (failed, retried, later)] == [None, True, None]


@pytest.mark.parametrize(
    "query",
    ["SELECT json_extract('{}', CAST(x'ff' AS TEXT))", 'SELECT * FROM "\ud800"', "SELECT '\0'"],
    ids=["bytes", "surrogate", "nul"],
)
def test_what_is_not_text_gives_the_agent_an_error_that_is(world, query):
    result = call(world, "run_sql", query=query)
    assert result.is_error and result.text.encode()


def test_a_query_sees_what_a_tool_has_changed(world):
    assert rows(world, "SELECT count(*) FROM orders") == [[2]]
    call(world, "order", name="pie")
    assert rows(world, "SELECT count(*) FROM orders") == [[3]]


def test_an_endless_query_is_stopped_by_its_work_and_not_by_a_clock(world, monkeypatch):
    monkeypatch.setattr(database, "MAX_CPU_S", float("inf"))
    result = call(world, "run_sql", query=ENDLESS + "SELECT count(*) FROM n")
    assert result.detail["database_error"] == "the query passed its time limit"
    assert rows(world, "SELECT 1") == [[1]]


def test_a_running_query_leaves_the_event_loop_free_and_can_be_cancelled(world, monkeypatch):
    monkeypatch.setattr(database, "MAX_CPU_S", float("inf"))
    monkeypatch.setattr(database, "MAX_INSTRUCTIONS", float("inf"))
    tool = next(tool for tool in world.tools if tool.name == "run_sql")

    async def cancelled_after(delay_s):
        with anyio.move_on_after(delay_s) as scope:
            await tool.call({"query": ENDLESS + "SELECT count(*) FROM n"})
        return scope.cancelled_caught

    # The first is cancelled before its query begins, and the second while it runs.
    assert anyio.run(cancelled_after, 0.001) and anyio.run(cancelled_after, 0.2)
    assert len(world.left()["orders"]) == 3
