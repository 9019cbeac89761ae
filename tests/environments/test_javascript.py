from contextlib import closing

import anyio
import pytest

from bidbench.environments.sources.javascript import javascript
from bidbench.isolation.js import BlockingEngine, Engine

HOST = "process require fetch std os setTimeout print scriptArgs Deno input makeJob code"


@pytest.fixture(scope="module")
def run():
    async def call(code):
        return await javascript(Engine(blocking), {"bid-tab": "a,b\r\n"}).call({"code": code})

    with closing(BlockingEngine()) as blocking:
        yield lambda code: anyio.run(call, code)


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("sources['bid-tab']", "a,b\r\n"),
        ("({a: [1, null]})", '{"a":[1,null]}'),
        ("[NaN, 2n, new Set([1]), new Map([['k', 1]])]", '["NaN","2",[1],{"k":1}]'),
        ("console.log('n', {a: 1}); console.error(2); 3", 'n {"a":1}\n2\n3'),
        ("console.log('only')", "only"),
        ("Promise.resolve(4)", "4"),
        ("let unused = 1;", "undefined"),
        ("''", '""'),
        ("' \\n'", '" \\n"'),
        ("'\\ufeff'", '"\\ufeff"'),
        ("'a\\ud800'", "a\\ud800"),
        ("const sources = 5; sources", "5"),
        ("const n = 2; return n * 3", "6"),
        ("if (true) return 'early'\n'late'", "early"),
        ("const n = await Promise.resolve(2);\nn\n+ 1; // three", "3"),
        ("await (async () => 7)()", "7"),
        ("let t = await 0; for (const n of [1, 2])\n t += n", "3"),
        ("const n = await twice(2); console.log(n)\nfunction twice(x) { return 2 * x }", "4"),
        ("async function f() { await (1) } if (f) { 'return' }", "return"),
    ],
)
def test_the_model_is_shown(run, code, text):
    result = run(code)
    assert (result.text, result.is_error) == (text, False)


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("console.log('a')\nnope()", "a\nReferenceError: nope is not defined (line 2)"),
        ("await 1\nnope()", "ReferenceError: nope is not defined (line 2)"),
        ("Promise.reject({why: 1})", 'Uncaught {"why":1}'),
    ],
)
def test_an_error_follows_the_logs_and_names_its_line(run, code, text):
    result = run(code)
    assert (result.text, result.is_error) == (text, True)


def test_nothing_carries_over_between_calls(run):
    run("globalThis.kept = 1; sources['bid-tab'] = ''")
    assert run("typeof kept + sources['bid-tab'].length").text == "undefined5"


def test_the_host_is_out_of_sight(run):
    assert {run(f"typeof {name}").text for name in HOST.split()} == {"undefined"}
