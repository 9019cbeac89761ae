"""Runs that several tests of the report share."""

import json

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
