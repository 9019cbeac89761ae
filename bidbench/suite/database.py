"""An in-memory SQLite database with a frozen clock, a work limit and no way to the disk."""

import json
import math
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache, partial
from itertools import groupby

from bidbench.suite.scenario import Cell, Row, Table
from bidbench.text import well_formed

# Work is counted in SQLite's own instructions, so a busy machine changes no result.
MAX_INSTRUCTIONS = 20_000_000
# For queries whose few instructions are each slow. It is the thread's CPU time, not the wall's.
MAX_CPU_S = 3.0
MAX_VALUE_BYTES = 100_000
READ_ACTIONS = (
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
)
_INSTRUCTIONS_PER_LOOK = 2_000
# Function to the position of its time argument.
_CLOCK_FUNCTIONS = {
    "date": 0,
    "time": 0,
    "datetime": 0,
    "julianday": 0,
    "unixepoch": 0,
    "strftime": 1,
}
_CLOCK_KEYWORDS = {"current_date": "date", "current_time": "time", "current_timestamp": "datetime"}
_NEVER = (sqlite3.SQLITE_ATTACH, sqlite3.SQLITE_PRAGMA, sqlite3.SQLITE_CREATE_VTABLE)
# These would make two attempts of one case differ.
_UNREPEATABLE = ("random", "randomblob", "timediff", "load_extension", "fts3_tokenizer")

# Given SQLite's action code and its two details, says whether a statement may do that.
Permit = Callable[[int, str, str], bool]


@dataclass(frozen=True)
class Rows:
    columns: list[str]
    rows: list[list[Cell]]
    # There were more than were asked for.
    cut: bool = False

    def records(self) -> list[Row]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]


class Database:
    """Used by one thread at a time. Every fault of a statement is a `sqlite3.Error`."""

    def __init__(self, now: datetime | None, max_value_bytes: int = MAX_VALUE_BYTES) -> None:
        self._now = now.isoformat(" ") if now else None
        # With no statement cache, each run starts its count of instructions from zero.
        self._connection = _connect(cached_statements=0)
        # The built-in date functions, which the frozen ones replace and then ask.
        self._calendar = _connect(cached_statements=32)
        self._freeze_clock()
        self._connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
        self._connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, max_value_bytes)
        self._connection.setlimit(sqlite3.SQLITE_LIMIT_LIKE_PATTERN_LENGTH, 500)
        # Their first use writes to the schema, which a read-only permit would refuse.
        self._connection.execute("SELECT 1 FROM json_each('[]'), json_tree('[]')").fetchall()
        self.restrict(lambda action, first, second: True)

    def restrict(self, permit: Permit) -> None:
        def authorize(action: int, first: str | None, second: str | None, *_: object) -> int:
            barred = action in _NEVER or (
                action == sqlite3.SQLITE_FUNCTION and second in _UNREPEATABLE
            )
            allowed = not barred and permit(action, first or "", second or "")
            return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY

        self._authorize = authorize
        self._connection.set_authorizer(authorize)

    def switch_on(self, pragma: str) -> None:
        self._connection.set_authorizer(None)
        self._connection.execute(f"PRAGMA {pragma} = ON")
        self._connection.set_authorizer(self._authorize)

    def create(self, name: str, table: Table, rows: Iterable[Row]) -> None:
        columns = [f'"{column}" {definition}' for column, definition in table.columns.items()]
        with self.transaction():
            parts = ", ".join([*columns, *table.constraints])
            self._connection.execute(f'CREATE TABLE "{name}" ({parts})')
            for keys, alike in groupby(rows, key=tuple):
                names = ", ".join(f'"{key}"' for key in keys)
                values = (
                    f"({names}) VALUES ({', '.join('?' * len(keys))})" if keys else "DEFAULT VALUES"
                )
                cells = ([_bindable(cell) for cell in row.values()] for row in alike)
                self._connection.executemany(f'INSERT INTO "{name}" {values}', cells)

    def run(
        self, sql: str, parameters: Mapping[str, object] | None = None, limit: int | None = None
    ) -> Rows:
        """One statement, under the work limit."""
        bound = {name: _bindable(value) for name, value in (parameters or {}).items()}
        with self._limited():
            return self._fetch(well_formed(sql), bound, limit)

    def holds(self, sql: str, parameters: Mapping[str, object] | None = None) -> bool:
        """Whether a query returns a row, other than one lone 0 or NULL."""
        return self.run(sql, parameters, limit=2).rows not in ([], [[0]], [[None]])

    def dump(self, name: str, column: str | None = None, value: Cell = None) -> list[Row]:
        """A whole table, or its rows that have `value` in `column`."""
        where = f' WHERE "{column}" = :value' if column else ""
        return self._fetch(f'SELECT * FROM "{name}"{where}', {"value": value}, None).records()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self._connection.execute("BEGIN")
        with self._connection:
            yield

    @property
    def changes(self) -> int:
        return self._connection.total_changes

    def interrupt(self) -> None:
        """Stop the statement that another thread is running, if there is one."""
        self._connection.interrupt()

    def close(self) -> None:
        self._connection.close()
        self._calendar.close()

    def _fetch(self, sql: str, bound: Mapping[str, Cell], limit: int | None) -> Rows:
        cursor = self._connection.cursor()
        try:
            cursor.execute(sql, bound)
            found = cursor.fetchall() if limit is None else cursor.fetchmany(limit + 1)
            columns = [column[0] for column in cursor.description or ()]
        except UnicodeDecodeError as error:
            # SQLite's own message quoted bytes that are not text.
            raise sqlite3.DataError(error.object.decode(errors="replace")) from None
        finally:
            cursor.close()
        rows = [[_cell(value) for value in row] for row in found[:limit]]
        return Rows(columns, rows, cut=len(found) > len(rows))

    @contextmanager
    def _limited(self) -> Iterator[None]:
        looks, ends_s = 0, time.thread_time() + MAX_CPU_S

        def exhausted() -> bool:
            nonlocal looks
            looks += 1
            return looks * _INSTRUCTIONS_PER_LOOK > MAX_INSTRUCTIONS or time.thread_time() > ends_s

        self._connection.set_progress_handler(exhausted, _INSTRUCTIONS_PER_LOOK)
        try:
            yield
        except sqlite3.OperationalError as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_INTERRUPT:
                raise sqlite3.OperationalError("the query passed its time limit") from None
            raise
        finally:
            self._connection.set_progress_handler(None, 0)

    def _freeze_clock(self) -> None:
        ask = lru_cache(maxsize=256, typed=True)(partial(_at, self._calendar, self._now))
        define = partial(self._connection.create_function, deterministic=True)
        for name in _CLOCK_FUNCTIONS:
            define(name, -1, partial(ask, name))
        for keyword, name in _CLOCK_KEYWORDS.items():
            define(keyword, 0, partial(ask, name))


def _connect(cached_statements: int) -> sqlite3.Connection:
    connection = sqlite3.connect(
        ":memory:",
        isolation_level=None,
        check_same_thread=False,
        cached_statements=cached_statements,
    )
    connection.text_factory = lambda data: data.decode(errors="replace")
    return connection


def _at(calendar: sqlite3.Connection, now: str | None, function: str, *given: object) -> Cell:
    """Call one of SQLite's date functions with `now` in place of the machine's time and zone."""
    position = _CLOCK_FUNCTIONS[function]
    head, (moment, *modifiers) = given[:position], given[position:] or ("now",)
    if _word(moment) in ("subsec", "subsecond"):
        moment, modifiers = now, [moment, *modifiers]
    elif _word(moment) == "now":
        moment = now
    arguments = [*head, moment, *(m for m in modifiers if _word(m) not in ("localtime", "utc"))]
    call = f"SELECT {function}({', '.join('?' * len(arguments))})"
    value: Cell = calendar.execute(call, arguments).fetchone()[0]
    return value


def _word(value: object) -> str:
    """A value as SQLite's date functions read it: as text, up to a NUL, in any letter case."""
    text = value.decode(errors="replace") if isinstance(value, bytes) else str(value)
    return text.partition("\0")[0].lower()


def _bindable(value: object) -> Cell:
    if isinstance(value, int) and value.bit_length() > 63:
        raise sqlite3.DataError("a whole number is too large for the database")
    if value is None or isinstance(value, int | float):
        return value
    return well_formed(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


def _cell(value: Cell | bytes) -> Cell:
    """A value as JSON can hold it."""
    if isinstance(value, bytes):
        return value.hex()
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def seeded(now: datetime | None, tables: Mapping[str, Table]) -> Database:
    """A new database that holds the seed rows, and enforces foreign keys from here on."""
    database = Database(now)
    for name, table in tables.items():
        try:
            database.create(name, table, table.rows)
        except sqlite3.Error as error:
            database.close()
            raise sqlite3.DataError(f"tables.{name}: {error}") from None
    database.switch_on("foreign_keys")
    return database
