"""Runs that several tests of the report share."""

import json
from itertools import product

from tests import runs
from tests.runs import Play, make_run, make_suite

CODE = 'function size(text) {\n  return text === "last" ? -1 : text.length;\n}'


def function_suite(root, last=4):
    """The last of six hidden tests lies far into a long tests.json."""
    suite = make_suite(root / "suite", {"size": {}})
    tests = [{"args": ["x" * n], "expected": n} for n in range(9_000, 9_005)]
    tests.append({"name": "the last", "args": ["last"], "expected": last})
    (suite / "graders_private/size/expected.json").unlink()
    (suite / "graders_private/size/tests.json").write_text(
        json.dumps({"function": "size", "tests": tests})
    )
    return suite


def function_run(root):
    play = Play(text=json.dumps({"code": CODE}))
    options = {"efforts": ("low",), "repeats": 1}
    return make_run(root / "run", function_suite(root), lambda slot: play, **options).path


def many_settings(monkeypatch, names):
    """`make_run` then has settings of these names, whatever `efforts` it is given."""
    plain = runs.make_manifest

    def manifest(suite, cases, repeats=2, **options):
        made = plain(suite, cases, repeats=repeats, **options)
        settings = tuple(made.config.settings[0].model_copy(update={"name": n}) for n in names)
        order = product(range(1, repeats + 1), cases, names)
        return made.model_copy(
            update={
                "config": made.config.model_copy(update={"settings": settings}),
                "schedule": tuple((name, case.id, repeat) for repeat, case, name in order),
            }
        )

    monkeypatch.setattr(runs, "make_manifest", manifest)


def listed(page):
    """The cases in the overview's grid."""
    return page.locator(".grid tbody tr:visible td:first-child a").all_inner_texts()
