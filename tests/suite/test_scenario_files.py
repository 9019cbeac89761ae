import json
import re
import subprocess
import sys

import pytest

from bidbench.errors import InputError
from bidbench.suite.case import Case
from bidbench.suite.load import load_case
from tests.environments.worlds import SHOP

POLICY = (
    "Intro.\n\n# Rules\n\n## Refunds\nTen days.\n```\n# no heading\n```\n\nHours\n-----\nNine.\n"
)


@pytest.fixture
def load(tmp_path):
    shared, folder = tmp_path / "cases" / "_shared", tmp_path / "cases" / "one"
    shared.mkdir(parents=True)
    folder.mkdir()
    (shared / "world.toml").write_text(SHOP)
    (shared / "House Rules.md").write_text(POLICY, encoding="utf-8-sig", newline="\r\n")
    (tmp_path / "private.md").write_text("Private.")

    def loaded(text):
        (folder / "case.toml").write_text(f'prompt = "Hi."\n{text}')
        return load_case(folder)

    return loaded


def extending(text):
    return f'[world]\nextends = "../_shared/world.toml"\n{text}'


def test_a_case_adds_rows_to_a_shared_world_and_overrides_its_settings(load):
    world = load(
        extending("tenant = 2\nsql.row_limit = 9\ntables.rates.rows = [[3, 2031-01-02]]")
    ).world
    assert (world.tenant, world.sql.row_limit, len(world.sql.tables)) == (2, 9, 3)
    assert [row["name"] for row in world.tables["rates"].rows] == ["low", "high", "2031-01-02"]


def test_the_frozen_case_stands_alone(load):
    case = load('world = "../_shared/world.toml"\ninstructions.file = "../_shared/House Rules.md"')
    assert case.instructions.startswith("Intro.")
    assert Case.model_validate(json.loads(json.dumps(case.model_dump()))) == case


def test_a_policy_has_a_section_for_each_heading_with_text(load):
    sections = load('world.policies.documents = ["../_shared/House Rules.md"]').world.sections
    assert [(section.id, section.title, section.text) for section in sections] == [
        ("House-Rules §1", "House-Rules", "Intro."),
        ("House-Rules §2", "Refunds", "Ten days.\n```\n# no heading\n```"),
        ("House-Rules §3", "Hours", "Nine."),
    ]


@pytest.mark.parametrize(
    ("text", "is_scenario"),
    [
        ('instructions = "Be brief."', False),
        ('world = "../_shared/world.toml"', True),
        ('world = "../_shared/world.toml"\nanswer = "JSON"', False),
        ('caller = { persona = "A guest.", goal = "Eat." }', True),
    ],
)
def test_a_world_or_a_caller_makes_a_scenario_unless_json_is_asked_for(load, text, is_scenario):
    assert load(text).is_scenario is is_scenario


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('world = "../../private.md"', "leads outside the case's folder"),
        ('instructions.file = "../../private.md"', "leads outside the case's folder"),
        ('world.policies.documents = ["../../private.md"]', "leads outside the case's folder"),
        ("world = 3", "give a file name or a [world] table"),
        ('world.tables.t.columns.a = "TEXT"', "set the frozen clock"),
        (extending("tenant = 9"), "no seed row belongs to 9"),
        (extending("tables.rates.shared = false"), "give that table a tenant_column"),
        (extending('sql.tables = ["order"]'), "'order', which is not a declared table"),
        (extending("tables.rates.rows = [[1]]"), "row 3 has 1 cells for 2 columns"),
        (extending("tables.rates.rows = [{ nme = 1 }]"), "'nme', which is not a column"),
        (extending('tables.shops.rows = [[1, "Twin"]]'), "tables.shops: UNIQUE constraint"),
        (extending('tables.step_calls.columns.a = ""'), "is reserved"),
        (extending('tools.javascript.description = "Mine."'), "is taken"),
        (extending('tools.order.sql = "SELECT :nme"'), "The parameters are :name, :total"),
        (extending('tools.order.sql = "SELEC 1"'), "tools.order.sql.0: near"),
        (extending('tools.order.sql = "SELECT * FROM orders"'), "but not :tenant"),
        (extending("tools.order.sql = \"ATTACH ':memory:' AS x\""), "may only read and change"),
        (extending("tools.order.sql = 'VACUUM'"), "may only read and change"),
        (extending('tools.order.preconditions.new.holds = "DELETE FROM vault"'), "may only read"),
        (extending('tools.order.parameters.required = "name"'), "not a JSON Schema"),
        (extending('tools.order.parameters."$ref" = "other.json"'), "leads to nothing inside"),
        ('caller = { persona = "A", goal = "B", script = [{ when = "(", say = "C" }] }', "regular"),
    ],
)
def test_a_fault_is_found_at_load_and_named(load, text, message):
    with pytest.raises(InputError, match=rf"case\.toml.*{re.escape(message)}"):
        load(text)


def test_a_plain_case_loads_without_the_libraries_that_scenarios_need(load, tmp_path):
    load("")
    code = (
        "import sys, pathlib; from bidbench.suite.load import load_cases;"
        "from bidbench.environments.world import open_world;"
        "open_world(*load_cases(pathlib.Path(sys.argv[1]))).__enter__();"
        "print({'sqlglot', 'jsonschema'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, tmp_path], text=True) == "set()\n"
