"""A list's paging arguments, as LIMIT and OFFSET."""

import re
from collections.abc import Iterator, Sequence

from bidbench.authoring.drafting.names import snake
from bidbench.authoring.drafting.operations import Argument

_ROLES = {
    "size": r"limit|(page|per_page)_?(size|limit|len)|(\w+_)?per_?page|max_(results|items|records)"
    r"|top|take|size|count",
    "offset": r"(page_)?offset|skip|start_(index|at)",
    "page": r"page(_?(number|num|no|index))?",
    "cursor": r"(\w+_)?cursor|(next|page|next_page|continuation|pagination)_?token|marker"
    r"|starting_after|ending_before|page_(after|before)",
}
# A record may as well have these as fields.
_ORDINARY = ("size", "count", "top", "marker")
# With no size, everything is on the first page.
_WHOLE = 1_000_000


class Paging:
    def __init__(self, arguments: Sequence[Argument], columns: Sequence[str]) -> None:
        self.arguments: list[Argument] = []
        self._roles: dict[str, Argument] = {}
        self._shared = [a.name for a in arguments if snake(a.field) in map(snake, columns)]
        for argument in arguments:
            name = snake(argument.field)
            role = next((role for role, form in _ROLES.items() if re.fullmatch(form, name)), None)
            if role and not (name in _ORDINARY and argument.name in self._shared):
                told = str(argument.schema.get("description")).lower()
                is_token = argument.schema.get("type") == "string" and "token" in told
                role = "cursor" if is_token and role != "size" else role
                if role == "cursor" or role not in self._roles:
                    self._roles.setdefault(role, argument)
                    self.arguments.append(argument)

    def sql(self) -> str:
        size, offset, page = map(self._roles.get, ("size", "offset", "page"))
        if not (size or offset or page):
            return ""
        limit = _number(size, _WHOLE) if size else str(_WHOLE)
        skipped = [_number(offset, _first(offset, 0))] if offset else []
        if offset and _first(offset, 0):
            skipped[0] += " - 1"
        if page:
            before = f"({_number(page, 1)} - 1)" if _first(page, 1) else _number(page, 0)
            skipped.append(f"{before} * {limit}")
        return f" ORDER BY rowid LIMIT {limit}" + (
            f" OFFSET {' + '.join(skipped)}" if skipped else ""
        )

    def gaps(self) -> Iterator[str]:
        if (cursor := self._roles.get("cursor")) and not self._roles.keys() & {"offset", "page"}:
            yield f"It gives only the first page, since {cursor.name} does nothing."
        for argument in self.arguments:
            if argument.name in self._shared:
                yield f"{argument.name} is taken as paging, but a column has that name too."


def _number(argument: Argument, otherwise: int) -> str:
    return f"coalesce(CAST(:{argument.name} AS INTEGER), {otherwise})"


def _first(argument: Argument, usual: int) -> int:
    """Whether the API counts from 0 or from 1."""
    schema = argument.schema
    told = re.search(
        r"(?i)\b(?:(zero|0)|one|1)[- ](?:based|indexed)", str(schema.get("description"))
    )
    stated = (schema.get("default"), told and int(not told[1]), schema.get("minimum"))
    return next((int(number) for number in stated if number in (0, 1)), usual)
