"""Drafted SQL, run on rows."""

from pathlib import Path

import pytest

from bidbench.authoring.drafting.openapi import draft_api
from tests.authoring.drafting.test_openapi import ID, TEXT, operation, ref, results

NUMBER, MOMENT = {"type": "integer"}, {"type": "string", "format": "date-time"}
TEXTS, MANY = {"type": "array", "items": TEXT}, {"type": "array", "items": ref("Ticket")}
FIELDS = {"id": NUMBER, "status": TEXT, "size": NUMBER, "date_sent": MOMENT, "tags": TEXTS}
TICKET = {"properties": FIELDS | {"assigned_at": MOMENT}}
ROWS = [
    {"id": 1, "status": "open", "size": 5, "date_sent": "2030-01-04T23:00:00Z", "tags": '["a"]'},
    {"id": 2, "status": "open", "size": 10, "date_sent": "2030-01-05 10:00:00", "tags": '["b"]'},
    {"id": 3, "status": "shut", "size": 20, "date_sent": "2030-01-06T00:00:00Z", "tags": None},
]
ONE = {"get": operation("get", ref("Ticket"), parameters=[ID])}


def run(api, *calls, rows=ROWS):
    table = api.world.tables["tickets"].model_copy(update={"rows": tuple(rows)})
    tables = api.world.tables | {"tickets": table}
    return results(api.world.model_copy(update={"tables": tables}), *calls)


@pytest.fixture
def listing(draft):
    def drafted(parameters, response=MANY):
        query = [{"name": n, "in": "query", "schema": s} for n, s in parameters.items()]
        return draft(
            {"/tickets": {"get": operation("list", response, parameters=query)}}, Ticket=TICKET
        )

    return drafted


def ids(api, *values):
    given = dict(zip(api.world.tools["list"].properties, values, strict=False))
    return [row["id"] for row in run(api, ("list", given))[0]]


def test_a_page_size_finds_rows_and_a_save_without_an_id_changes_none():
    api = draft_api(Path(__file__).with_name("tickets.yaml"))
    rows = [{"id": n, "status": "open", "due": None} for n in (1, 2)]
    unaimed, listed, _, after = run(
        api,
        ("saveTicket", {"status": "shut"}),
        ("listTickets", {"page_size": 50}),
        ("saveTicket", {"id": 2, "status": "shut"}),
        ("listTickets", {}),
        rows=rows,
    )
    assert unaimed.startswith("Refused")
    assert api.world.tools["saveTicket"].parameters["required"] == ["id"]
    assert listed == rows
    assert [row["status"] for row in after] == ["open", "shut"]


@pytest.mark.parametrize(
    "page",
    [
        {"tickets": MANY, "a": TEXT, "b": TEXT, "c": TEXT},
        {"members": MANY, "ok": TEXT, "cached": NUMBER, "response_metadata": {"type": "object"}},
        {"rows": MANY, "nextPageToken": TEXT, "region": TEXT, "errors": MANY},
        {"data": {"properties": {"items": MANY, "total": NUMBER}}, "code": NUMBER},
        {"_embedded": {"properties": {"tickets": MANY}}, "_links": {"type": "object"}},
    ],
)
def test_a_pages_envelope_is_not_the_record(listing, page):
    api = listing({}, {"properties": page})
    assert list(api.world.tables["tickets"].columns) == list(TICKET["properties"])


def test_a_record_that_holds_a_list_is_no_page(draft):
    order = {"properties": {"number": TEXT, "items": MANY, "total": NUMBER}}
    get = operation("get", order, parameters=[ID | {"name": "number"}])
    api = draft({"/orders/{number}": {"get": get}}, Ticket=TICKET)
    assert list(api.world.tables["orders"].columns) == ["number", "items", "total"]


@pytest.mark.parametrize(
    ("parameters", "values", "found"),
    [
        ({"limit": NUMBER, "offset": NUMBER}, (1, 1), [2]),
        ({"per_page": NUMBER, "page": NUMBER}, (2, 2), [3]),
        ({"PageSize": NUMBER, "Page": NUMBER | {"minimum": 0}}, (2, 1), [3]),
        ({"page[size]": TEXT, "page[number]": TEXT}, ("2",), [1, 2]),
        ({"size": NUMBER}, (10,), [2]),
        ({"DateSent<": MOMENT}, ("2030-01-05",), [1, 2]),
        ({"DateSent>": MOMENT}, ("2030-01-05T11:00:00+02:00",), [2, 3]),
        ({"DateSent": MOMENT}, ("2030-01-05",), [2]),
        ({"date_sent": MOMENT | {"description": "On or after."}}, ("2030-01-05",), [2, 3]),
        ({"sent_before": MOMENT}, ("2030-01-05",), [1]),
        ({"minSize": NUMBER, "size_max": NUMBER}, (10, 19), [2]),
        ({"size[gt]": NUMBER, "size__lte": NUMBER}, (5, 20), [2, 3]),
        ({"status!": TEXT}, ("open",), [3]),
        ({"filter[status]": TEXT}, ("shut",), [3]),
        ({"statuses[]": TEXTS}, (["shut"],), [3]),
        ({"status": {"enum": ["open", "all"]}}, ("all",), [1, 2, 3]),
        ({"tags": TEXT}, ("b",), [2]),
    ],
)
def test_a_list_is_paged_and_filtered_as_its_arguments_say(listing, parameters, values, found):
    api = listing(parameters)
    assert (ids(api, *values), api.notes) == (found, {})


@pytest.mark.parametrize(
    ("name", "schema"),
    [
        ("cursor", TEXT),
        ("status~", TEXT),
        ("assigned_to", NUMBER),
        ("sent_after", NUMBER),
        ("size", {"properties": {"gt": NUMBER}}),
    ],
)
def test_an_argument_with_no_sure_meaning_does_nothing_and_is_noted(listing, name, schema):
    api = listing({name: schema})
    assert ids(api, 7) == [1, 2, 3]
    assert name.rstrip("~") in api.notes["list gaps"]


STATUS = {"properties": {"status": TEXT, "size": NUMBER | {"default": 1}}}


@pytest.mark.parametrize("path", ["/tickets/{id}", "/tickets/{id}.json"])
@pytest.mark.parametrize("body", [STATUS, {"properties": {"ticket": STATUS}}])
def test_a_post_to_a_record_updates_only_what_it_gives(draft, path, body):
    wrapped = {"properties": {"ticket": ref("Ticket")}}
    paths = {
        "/tickets": {"get": operation("list", MANY)},
        path: {"post": operation("save", wrapped, body, parameters=[ID])},
    }
    _, rows = run(draft(paths, Ticket=TICKET), ("save", {"id": 2, "status": "held"}), ("list", {}))
    assert [(r["status"], r["size"]) for r in rows] == [("open", 5), ("held", 10), ("shut", 20)]


@pytest.mark.parametrize(
    ("method", "path", "name"),
    [
        ("put", "/tickets", "save"),
        ("patch", "/queues/{id}/tickets", "save"),
        ("delete", "/queues/{id}/tickets", "clear"),
        ("post", "/tickets/update", "save"),
        ("post", "/queues/{id}/tickets", "updateTickets"),
    ],
)
def test_a_change_that_names_no_row_changes_nothing_and_is_noted(draft, method, path, name):
    change = operation(name, ref("Ticket"), STATUS, parameters=[ID] * ("{" in path))
    api = draft({path: {method: change}, "/tickets/{id}": ONE}, Ticket=TICKET)
    assert not api.world.tools[name].sql
    assert "no argument names one row" in api.notes[f"{name} side effect"]


def test_a_parents_id_does_not_aim_a_change_at_all_its_rows(draft):
    latest = {
        "get": operation("latest", ref("Ticket"), parameters=[ID]),
        "put": operation("save", ref("Ticket"), STATUS, parameters=[ID]),
    }
    api = draft({"/queues/{id}/latest": latest, "/tickets/{id}": ONE}, Ticket=TICKET)
    assert not api.world.tools["save"].sql


def test_a_post_that_acts_on_an_id_adds_no_row(draft):
    close = operation("close", ref("Ticket"), {"properties": {"id": NUMBER}})
    api = draft({"/tickets/close": {"post": close}, "/tickets/{id}": ONE}, Ticket=TICKET)
    assert "changes nothing" in api.notes["close side effect"]


def test_swagger_2_has_its_parameters_bodies_and_forms_read(draft):
    api = draft(
        """
        swagger: '2.0'
        paths:
          /tickets:
            get:
              parameters: [{name: min_size, in: query, type: integer}]
              responses: {200: {schema: {type: array, items: {$ref: '#/definitions/Ticket'}}}}
            post:
              parameters: [{name: it, in: body, schema: {$ref: '#/definitions/Ticket'}}]
          /tickets/{id}:
            post:
              parameters:
                - {name: id, in: path, type: integer}
                - {name: size, in: formData, type: integer}
        definitions:
          Ticket: {properties: {id: {type: integer}, size: {type: integer}}}
        """
    )
    assert results(
        api.world,
        *[("post_tickets", {"size": 1})] * 2,
        ("post_tickets_id", {"id": 2, "size": 9}),
        ("get_tickets", {"min_size": 5}),
    )[-1] == [{"id": 2, "size": 9}]


def test_openapi_3_2_has_its_query_method_and_query_strings_read(draft):
    api = draft(
        """
        openapi: 3.2.0
        paths:
          /tickets:
            query:
              operationId: list
              parameters:
                - name: all
                  in: querystring
                  content: {application/x-www-form-urlencoded: {schema: {properties: {id: {}}}}}
              responses:
                200: {content: {application/jsonl: {itemSchema: {properties: {id: {}}}}}}
        """
    )
    assert run(api, ("list", {"id": "b"}), rows=[{"id": "a"}, {"id": "b"}]) == [[{"id": "b"}]]
