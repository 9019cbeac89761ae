"""The operations of an OpenAPI document, in the terms that drafting needs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, Field

from bidbench.authoring.drafting.document import Document, Node
from bidbench.authoring.drafting.names import identifier, unused
from bidbench.authoring.drafting.schemas import Resource, Schemas
from bidbench.errors import InputError
from bidbench.model import validate
from bidbench.suite.scenario import BASE_TOOLS, POLICY_TOOL, SQL_TOOL

MAX_OPERATIONS = 2_000
_METHODS = ("get", "post", "put", "patch", "delete")


class _Parameter(BaseModel):
    name: str
    place: Literal["path", "query", "header", "cookie"] = Field(alias="in")
    required: bool = False
    description: str | None = None
    shape: Any = Field(None, alias="schema")


class _Payload(BaseModel):
    """A request's body, or a response."""

    description: str | None = None
    content: dict[str, Node | None] | None = None

    @property
    def shape(self) -> object:
        kinds = sorted((self.content or {}).items(), key=lambda kind: "json" not in kind[0])
        return (kinds[0][1] or {}).get("schema") if kinds else None


class _Operation(BaseModel):
    id: str | None = Field(None, alias="operationId")
    summary: str | None = None
    description: str | None = None
    parameters: list[Any] | None = None
    body: Any = Field(None, alias="requestBody")
    responses: Node | None = None


class _PathItem(BaseModel, extra="allow"):
    parameters: list[Any] | None = None


@dataclass(frozen=True)
class Argument:
    # As the tool and its SQL name it.
    name: str
    # As the API names it.
    field: str
    # path, query or body
    place: str
    schema: Node
    required: bool


@dataclass(frozen=True)
class Operation:
    tool: str
    method: str
    path: str
    summary: str
    description: str
    arguments: tuple[Argument, ...]
    result: Resource | None
    # Status code to description, for each 4xx response.
    refusals: dict[str, str]

    @property
    def collection(self) -> str:
        """/loads for both /loads and /loads/{id}, whatever its parameters are called."""
        return re.sub(r"(/\{\})+$", "", re.sub(r"\{[^}]*\}", "{}", self.path.rstrip("/")))

    @property
    def selector(self) -> Argument | None:
        """The parameter at the end of the path, which picks one record."""
        last = self.path.rstrip("/").rpartition("/")[2]
        return next((a for a in self.given("path") if last == f"{{{a.field}}}"), None)

    @property
    def reads(self) -> bool:
        searches = self.method == "post" and re.search("(search|query|lookup)/?$", self.path)
        return self.method == "get" or bool(searches)

    def given(self, *places: str) -> list[Argument]:
        return [argument for argument in self.arguments if argument.place in places]


M = TypeVar("M", bound=BaseModel)


class Reader:
    def __init__(self, document: Document, schemas: Schemas) -> None:
        self._document = document
        self._schemas = schemas

    def operations(self) -> list[Operation]:
        paths, file = self._document.root.get("paths"), self._document.path
        found: list[Operation] = []
        taken = [*BASE_TOOLS, SQL_TOOL, POLICY_TOOL]
        for path, node in paths.items() if isinstance(paths, dict) else ():
            item = self._read(_PathItem, node if path.startswith("/") else {}, path)
            for method, declared in (item.model_extra or {}).items():
                if method in _METHODS:
                    found.append(self._operation(path, method, declared, item, taken))
                    taken.append(found[-1].tool)
            if len(found) > MAX_OPERATIONS:
                raise InputError(f"{file}: paths: more than {MAX_OPERATIONS:,} operations.")
        if not found:
            raise InputError(f"{file}: paths: there is no operation to make a tool of.")
        return found

    def _read(self, model: type[M], node: object, where: str) -> M:
        followed = self._document.follow(node) or {}
        return validate(model, followed, f"{self._document.path}: paths.{where}")

    def _operation(
        self, path: str, method: str, node: object, item: _PathItem, taken: list[str]
    ) -> Operation:
        where = f"{path}.{method}"
        declared = self._read(_Operation, node, where)
        responses = {
            code: self._read(_Payload, response, f"{where}.responses.{code}")
            for code, response in sorted((declared.responses or {}).items())
            if code.startswith(("2", "4"))
        }
        results = (self._schemas.resource(r.shape) for c, r in responses.items() if c[0] == "2")
        parameters = [
            self._read(_Parameter, parameter, f"{where}.parameters")
            for parameter in (*(item.parameters or ()), *(declared.parameters or ()))
        ]
        body = self._read(_Payload, declared.body, f"{where}.requestBody").shape
        arguments: list[Argument] = []
        for field, place, schema, required in self._inputs(parameters, body):
            # A world's SQL has :tenant already.
            name = unused(identifier(field), ["tenant", *(a.name for a in arguments)])
            arguments.append(Argument(name, field, place, schema, required))
        return Operation(
            tool=unused(identifier(declared.id or f"{method} {path}", 42), taken),
            method=method,
            path=path,
            summary=(declared.summary or "").strip(),
            description=(declared.description or "").strip(),
            arguments=tuple(arguments),
            result=next(filter(None, results), None),
            refusals={
                c: (r.description or "").strip() for c, r in responses.items() if c[0] == "4"
            },
        )

    def _inputs(
        self, parameters: list[_Parameter], body: object
    ) -> Iterator[tuple[str, str, Node, bool]]:
        """Headers and cookies are the business of an API's client, so the agent gets none."""
        for (name, place), parameter in {(p.name, p.place): p for p in parameters}.items():
            if place in ("path", "query"):
                told = {"description": parameter.description} if parameter.description else {}
                schema = self._schemas.argument(parameter.shape) | told
                yield name, place, schema, parameter.required or place == "path"
        whole = self._schemas.argument(body)
        for name, schema in whole.get("properties", {}).items():
            yield name, "body", schema, name in whole["required"]
        if body and "properties" not in whole:
            yield "body", "body", whole, True
