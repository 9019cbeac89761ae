"""The deterministic step."""

import json
from contextlib import closing

import pytest
import yaml

from bidbench.authoring.drafting.openapi import draft_api
from bidbench.environments.world.declared import call_declared
from bidbench.errors import InputError
from bidbench.suite.database import seeded
from tests.authoring.drafting.freight import SOURCE

TEXT = {"type": "string"}
ID = {"name": "id", "in": "path", "schema": TEXT}


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def holding(schema):
    return {"content": {"application/json": {"schema": schema}}}


def operation(name, result=None, body=None, **more):
    responses = {"200": holding(result)} if result else {"204": {"description": "Done."}}
    return {
        "operationId": name,
        "responses": responses,
        "requestBody": body and holding(body),
    } | more


def results(world, *calls):
    with closing(seeded(world.now, world.tables)) as database:
        made = [call_declared(database, world, world.tools[tool], given) for tool, given in calls]
    return [
        result.text if result.is_error else json.loads(result.text).get("rows") for result in made
    ]


def test_the_freight_api_gives_its_tables_and_tools_and_two_notes():
    api = draft_api(SOURCE / "openapi.yaml")
    assert list(api.world.tables) == ["carriers", "loads", "bookings", "transfers"]
    assert len(api.world.tools) == 5
    assert list(api.notes) == ["book_load conflict 409", "book_load side effect"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_json_and_yaml_give_the_same_draft_however_they_are_saved(tmp_path, encoding):
    text = (SOURCE / "openapi.yaml").read_text()
    for saved in (text, json.dumps(yaml.safe_load(text), indent="\t")):
        (tmp_path / "api").write_text(saved, encoding, newline="\r\n")
        assert draft_api(tmp_path / "api") == draft_api(SOURCE / "openapi.yaml")


def test_drafted_tools_create_list_change_and_delete(draft):
    state = {"anyOf": [{"type": "string", "default": "new"}, {"type": "null"}]}
    page = {"properties": {"data": {"type": "array", "items": ref("Order")}, "next": TEXT}}
    by_state = [{"name": "state", "in": "query"}, {"name": "since", "in": "query"}]
    api = draft(
        {
            "/orders": {
                "get": operation("list", page, parameters=by_state),
                "post": operation("add", ref("Order"), ref("New")),
            },
            "/orders/{id}": {
                "parameters": [ID],
                "patch": operation("change", ref("Order"), ref("New")),
                "delete": operation("drop"),
            },
            "/orders/{id}/cancel": {"post": operation("cancel", ref("Order"), parameters=[ID])},
            "/orders/{id}/notes": {
                "post": operation(
                    "note", {"properties": {"id": {"type": "integer"}}}, parameters=[ID]
                )
            },
        },
        New={"properties": {"item": TEXT, "state": state}},
        Order={"allOf": [ref("New"), {"properties": {"id": TEXT}}]},
    )
    nails = {"id": "O-1", "item": "nails", "state": "paid"}
    assert results(
        api.world,
        ("add", {"item": "pins", "state": "paid"}),
        ("add", {"item": "glue"}),
        ("change", {"id": "O-1", "item": "nails"}),
        ("list", {"state": "paid"}),
        ("drop", {"id": "O-1"}),
        ("cancel", {"id": "O-1"}),
    )[1:] == [
        [{"id": "O-2", "item": "glue", "state": "new"}],
        [nails],
        [nails],
        None,
        "Refused (exists): Not found.",
    ]
    assert list(api.world.tables["notes"].columns) == ["id", "order_id"]
    assert "since" in api.notes["list gaps"]
    assert "changes nothing" in api.notes["cancel side effect"]


def test_a_tool_shows_only_what_its_own_response_has(draft):
    brief = {"type": "array", "items": {"properties": {"id": TEXT}}}
    api = draft(
        {
            "/loads": {"get": operation("list", brief)},
            "/loads/{id}": {"get": operation("get", ref("Load"), parameters=[ID])},
        },
        Load={"properties": {"id": TEXT, "max_rate": TEXT}},
    )
    assert api.world.tools["list"].sql == ("SELECT id FROM loads",)


def test_awkward_names_become_safe_and_distinct(draft):
    names = ["order", "Order", 'x"); DROP TABLE t; --', "tenant", "2nd", "größe", "名前", "null"]
    post = operation("read_source", ref("seed.Group"), ref("seed.Group"))
    api = draft(
        {"/a": {"post": post}}, **{"seed.Group": {"properties": dict.fromkeys(names, TEXT)}}
    )
    ((name, tool),) = api.world.tools.items()
    ((row,),) = results(api.world, (name, dict(zip(tool.properties, names, strict=True))))
    assert list(row.values()) == names


def test_yaml_and_openapi_3_0_keep_their_own_meanings(draft):
    api = draft(
        """
        openapi: 3.0.0
        paths:
          /a:
            get:
              parameters:
                - {name: on, in: query, schema: {enum: [NO, 2031-03-04, 12:30, 007]}}
                - {name: n, in: query, schema: {minimum: 0.5, exclusiveMinimum: true}}
                - {name: X-Key, in: header}
              responses: {200: {description: Fine.}}
        """
    )
    assert api.world.tools["get_a"].properties == {
        "on": {"enum": ["NO", "2031-03-04", "12:30", "007"]},
        "n": {"exclusiveMinimum": 0.5},
    }


def test_a_record_that_holds_its_own_kind_is_no_cycle(draft):
    person = {"type": "object", "properties": {"id": TEXT, "boss": ref("Person")}}
    api = draft(
        {"/people": {"post": operation("add", ref("Person"), ref("Person"))}}, Person=person
    )
    added = results(api.world, ("add", {"id": "a", "boss": {"id": "b"}}))
    assert added == [[{"id": "a", "boss": '{"id": "b"}'}]]


@pytest.mark.parametrize(
    ("schemas", "fault"),
    [
        ({"A": ref("B"), "B": ref("A")}, "cycle"),
        ({"A": {"allOf": [ref("A")]}}, "cycle"),
        ({"A": {"$ref": "other.yaml#/A"}}, "nothing is fetched"),
        ({}, "leads to nothing"),
        ({"A": {"properties": {f"p{n}": ref("A") for n in range(200)}}}, "expand"),
    ],
)
def test_references_that_never_end_or_lead_away_are_refused(draft, schemas, fault):
    with pytest.raises(InputError, match=fault):
        draft({"/a": {"post": operation("add", body=ref("A"))}}, **schemas)


BOMB = "a0: &a0 {k: v}\n" + "".join(
    f"a{n + 1}: &a{n + 1} {{<<: [{', '.join([f'*a{n}'] * 9)}]}}\n" for n in range(30)
)


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (BOMB, "aliases expand"),
        ("a: &a [*a]", "its own anchor"),
        ("a: " + "[" * 200 + "]" * 200, "nested more than"),
        ("a: !!python/name:os.getcwd", "not valid YAML"),
        ("swagger: '1.2'", "Swagger 2.0"),
        ("", "OpenAPI 3.0 to 3.2"),
        ("openapi: 3.1.0", "no operation"),
        (
            "openapi: 3.1.0\npaths: {/a: {get: {parameters: [{name: a, in: Query}]}}}",
            "parameters: in",
        ),
    ],
    ids=range(8),
)
def test_a_file_that_is_no_usable_api_is_refused_with_its_cause(draft, text, fault):
    with pytest.raises(InputError, match=fault):
        draft(text)
