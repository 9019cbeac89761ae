"""The operations of an OpenAPI document, in the terms that drafting needs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, Field

from bidbench.authoring.drafting.document import Document, Node
from bidbench.authoring.drafting.envelopes import Resource, is_wrapper, resource
from bidbench.authoring.drafting.names import SIGNS, identifier, plural, snake, unused
from bidbench.authoring.drafting.schemas import Schemas
from bidbench.errors import InputError
from bidbench.model import validate
from bidbench.suite.scenario import BASE_TOOLS, POLICY_TOOL, SQL_TOOL

MAX_OPERATIONS = 2_000
_METHODS = ("get", "post", "put", "patch", "delete", "query")
_INTENTS = {"get": "read", "query": "read", "put": "update", "patch": "update", "delete": "delete"}
# A POST can do anything, so a word of its name has to tell.
_POST_INTENTS = {
    "read": ("search", "query", "lookup", "list", "get", "find", "fetch", "retrieve"),
    "insert": ("create", "add", "new", "insert"),
    "update": ("update", "edit", "modify", "patch", "change", "rename"),
    "delete": ("delete", "destroy", "remove"),
}
_FORMAT = re.compile(r"\.(json|xml|\{format\})$")


class _Parameter(BaseModel, extra="allow"):
    name: str
    place: Literal["path", "query", "header", "cookie", "body", "formData", "querystring"] = Field(
        alias="in"
    )
    required: bool = False
    description: str | None = None
    own_schema: Any = Field(None, alias="schema")
    content: dict[str, Node | None] | None = None

    @property
    def shape(self) -> object:
        """In Swagger 2.0, a parameter is its own schema."""
        return self.own_schema or _shape(self.content) or self.model_extra


class _Payload(BaseModel):
    """A request's body, or a response."""

    description: str | None = None
    own_schema: Any = Field(None, alias="schema")
    content: dict[str, Node | None] | None = None

    @property
    def shape(self) -> object:
        return self.own_schema or _shape(self.content)


def _shape(content: dict[str, Node | None] | None) -> object:
    kinds = sorted((content or {}).items(), key=lambda kind: "json" not in kind[0])
    media = (kinds[0][1] if kinds else None) or {}
    return {"items": media["itemSchema"]} if "itemSchema" in media else media.get("schema")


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
    # read, insert, update or delete. None for a POST whose name doesn't say.
    intent: str | None
    # It may answer 201 Created.
    creates: bool

    @property
    def collection(self) -> str:
        """/loads for both /loads and /loads/{id}, whatever its parameters are called."""
        return re.sub(r"(/\{\})+$", "", re.sub(r"\{[^}]*\}", "{}", _route(self.path)))

    @property
    def selector(self) -> Argument | None:
        """The parameter at the end of the path, which picks one record."""
        last = _route(self.path).rpartition("/")[2]
        return next((a for a in self.given("path") if last == f"{{{a.field}}}"), None)

    @property
    def reads(self) -> bool:
        return self.intent == "read"

    @property
    def adds(self) -> bool:
        """Whether its name, its status or a path such as /loads says that it makes a record."""
        words = snake(_noun(self.path)).split("_")
        verbs = ("set", *(verb for verbs in _POST_INTENTS.values() for verb in verbs))
        many = (
            words[0] not in verbs and plural(words[-1]) == words[-1] and "." not in _noun(self.path)
        )
        return self.creates or self.intent == "insert" or (self.method == "post" and many)

    @property
    def lists(self) -> bool:
        return self.reads and (self.result.is_list if self.result else not self.selector)

    def given(self, *places: str) -> list[Argument]:
        return [argument for argument in self.arguments if argument.place in places]


def _route(path: str) -> str:
    return _FORMAT.sub("", path.rstrip("/"))


def _noun(path: str) -> str:
    return re.sub(r"/\{[^/]*", "", _route(path)).rpartition("/")[2]


def _intent(method: str, path: str, name: str) -> str | None:
    if method != "post":
        return _INTENTS[method]
    last = re.split("[/.:]", _route(path))[-1]
    words = snake(name).split("_")
    # Removing a tag from a task, or adding one, neither deletes nor makes a task.
    for word in (snake(last) if "{" not in last else "", words[0], words[-1]):
        for intent, verbs in _POST_INTENTS.items():
            if word in verbs and not snake(last).startswith(f"{word}_"):
                return intent
    return None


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
        intent, noun = _intent(method, path, declared.id or ""), _noun(path)
        of_one = intent != "read" or _route(path).endswith("}")
        shapes = (response.shape for code, response in responses.items() if code[0] == "2")
        results = (resource(self._schemas, shape, noun, of_one) for shape in shapes)
        parameters = [
            self._read(_Parameter, parameter, f"{where}.parameters")
            for parameter in (*(item.parameters or ()), *(declared.parameters or ()))
        ]
        body = self._read(_Payload, declared.body, f"{where}.requestBody").shape
        body = next((p.shape for p in parameters if p.place == "body"), body)
        arguments: list[Argument] = []
        for field, place, schema, required in self._inputs(parameters, self._unwrapped(body, noun)):
            # A world's SQL has :tenant already.
            spelt = re.sub("[<>!]=?$", lambda sign: f"_{SIGNS[sign[0]]}", field)
            name = unused(identifier(spelt), ["tenant", *(a.name for a in arguments)])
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
            intent=intent,
            creates="201" in responses,
        )

    def _unwrapped(self, body: object, noun: str) -> object:
        """The record in a body such as {ticket: {...}}."""
        flat = self._schemas.flat(body)
        if len(flat.get("properties", ())) == 1:
            ((name, inner),) = flat["properties"].items()
            if is_wrapper(name, noun) and self._schemas.flat(inner).get("properties"):
                return inner
        return body

    def _inputs(
        self, parameters: list[_Parameter], body: object
    ) -> Iterator[tuple[str, str, Node, bool]]:
        """Headers and cookies are the business of an API's client, so the agent gets none."""
        for (name, place), parameter in {(p.name, p.place): p for p in parameters}.items():
            if place == "querystring":
                yield from self._fields(parameter.shape, "query")
            elif place in ("path", "query", "formData"):
                told = {"description": parameter.description} if parameter.description else {}
                schema = self._schemas.argument(parameter.shape) | told
                required = parameter.required or place == "path"
                yield name, "body" if place == "formData" else place, schema, required
        yield from self._fields(body, "body")

    def _fields(self, shape: object, place: str) -> Iterator[tuple[str, str, Node, bool]]:
        whole = self._schemas.argument(shape)
        for name, schema in whole.get("properties", {}).items():
            yield name, place, schema, name in whole["required"]
        if shape and "properties" not in whole:
            yield place, place, whole, True
