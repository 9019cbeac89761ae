from contextlib import closing

import pytest

from bidbench.isolation.js import BlockingEngine, ScriptLimits

SPINS = {
    "a loop": "while(true){}",
    "a loop that catches": "for(;;){try{while(true){}}catch(e){}}",
    "a loop with finally": "(function(){try{while(true){}}finally{return 1}})()",
    "an async loop": "(async()=>{while(true){}})().catch(()=>{}); 'done'",
    "a promise executor": "new Promise(()=>{while(true){}}); 'done'",
    "backtracking": "/^(a+)+$/.test('a'.repeat(40)+'b')",
    "printing big integers": "const b=7n**300000n; for(;;) b.toString()",
    "joining with commas": "Array(1e9).join().length",
    "joining with nothing": "Array(1e9).join('').length",
    "sorting a sparse array": "Array(1e9).sort().length",
    "searching a sparse array": "Array(1e9).indexOf(1)",
    "a quadratic search": "'a'.repeat(2e6).indexOf('a'.repeat(1e5)+'b')",
    "repeated sorts": "const a=Array.from({length:1e5},(_,i)=>i*7919%100003);"
    "for(;;) a.slice().sort()",
    "endless jobs": "function f(){Promise.resolve().then(f)} f(); 1",
    "a thrown toString": "throw {toString(){for(;;){}}}",
    "a returned toJSON": "({toJSON(){for(;;){}}})",
}
IN_BUILT_INS = {
    "printing big integers",
    "joining with commas",
    "joining with nothing",
    "sorting a sparse array",
    "searching a sparse array",
    "a quadratic search",
    "repeated sorts",
}
HOARDS = {
    "a filled array": "Array(1e9).fill(0).length",
    "a long string": "'x'.repeat(1e8).length",
    "a detached promise chain": "function f(){return Promise.resolve().then(f)} f(); 1",
    "objects": "const a=[];for(;;)a.push({i:a.length,s:'k'+a.length})",
    "a linked list": "let h=null;for(;;)h={h}",
    "a map": "const m=new Map();for(let i=0;;i++)m.set(i,[i])",
    "a buffer": "new Uint8Array(40<<20).fill(1).length",
    "a caught failure": "let r;try{new Uint8Array(40<<20)}catch(e){r=String(e)} r",
}
ERRORS = {
    "(7n**1000000000n)>0n": "RangeError",
    "'x'.repeat(2**31).length": "RangeError",
    "function f(n){return f(n+1)+1} f(0)": "call stack",
    "JSON.parse('['.repeat(1e5)+']'.repeat(1e5)).length": "call stack",
    "let a=[];for(let i=0;i<1e5;i++)a=[a];JSON.stringify(a).length": "call stack",
    "eval('('.repeat(1e5)+'1'+')'.repeat(1e5))": "call stack",
    "throw null": "Uncaught null",
    "throw new InternalError('interrupted')": "interrupted",
    "const o={};o.o=o;o": "circular",
    "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)),0,0)": "cannot block",
    "'x'.repeat(2e6)": "1,500,000 bytes",
    "let = = 1": "SyntaxError",
    "import('std')": "could not load module",
    "'\u20ac'.repeat(6e5)": "1,500,000 bytes",
    "for(let i=0;i<200;i++)console.log('x'.repeat(1e4))": "1,500,000 bytes",
    "new Promise(()=>{})": "never settled",
}
VALUES = {
    "1+1": "2",
    "function f(n){return n?f(n-1)+1:0} f(1000)": "1000",
    "new Uint8Array(24<<20).fill(1).length": str(24 << 20),
    "'x'.repeat(400000)": "x" * 400_000,
    "'a\\u0000b'": "a\0b",
    "'a\0b'.length": "3",
    "'a\\ud800b'": "a\ud800b",
    "'a\ud800b'.length": "3",
    "'\u00e9\U0001f600'": "\u00e9\U0001f600",
    "'x'.repeat(1.5e6)": "x" * 1_500_000,
}


@pytest.fixture(scope="module")
def hasty():
    with closing(BlockingEngine(ScriptLimits(cpu_s=0.05))) as engine:
        yield engine


@pytest.fixture(scope="module")
def counting():
    with closing(BlockingEngine(ScriptLimits(steps=100_000))) as engine:
        yield engine


@pytest.fixture(scope="module")
def patient():
    """With time to spare, so that a slow machine reaches the same other limit."""
    with closing(BlockingEngine(ScriptLimits(cpu_s=20))) as engine:
        yield engine


@pytest.mark.parametrize("name", SPINS)
def test_a_runaway_script_stops_at_the_cpu_limit(hasty, name):
    assert hasty.evaluate(SPINS[name], {}).status == "cpu_limit"


def test_the_default_limit_is_about_one_second():
    with closing(BlockingEngine()) as engine:
        result = engine.evaluate(SPINS["a loop"], {})
    assert (result.status, "1 s of CPU" in result.text) == ("cpu_limit", True)


@pytest.mark.parametrize("name", HOARDS)
def test_a_hoarding_script_stops_at_the_memory_limit(patient, name):
    assert patient.evaluate(HOARDS[name], {}).status == "memory_limit"


@pytest.mark.parametrize("code", ERRORS)
def test_a_faulty_script_gets_its_error(patient, code):
    result = patient.evaluate(code, {})
    assert result.status == "error"
    assert ERRORS[code] in result.text


@pytest.mark.parametrize("code", VALUES, ids=ascii)
def test_a_value_crosses_the_boundary_exactly(patient, code):
    result = patient.evaluate(code, {})
    assert (result.status, result.text == VALUES[code]) == ("value", True)


def test_logs_survive_a_stop(counting):
    assert counting.evaluate("console.log('so far'); for(;;){}", {}).logs == "so far\n"


def test_the_largest_sources_leave_room_to_work(patient):
    sources = {str(n): "\u20ac,1\n" * 125_000 for n in range(8)}
    assert patient.evaluate("sources[7].split('\\n').length", sources).text == "125001"


def test_a_script_that_replaces_built_ins_is_still_reported(patient):
    code = "JSON.stringify = String.prototype.slice = Object.prototype.toJSON = () => 1; 'kept'"
    assert patient.evaluate(code, {}).text == "kept"


def test_the_limit_falls_at_the_same_turn_of_a_loop_however_slow_each_turn_is():
    def last_turn(work):
        code = f"for (let i = 1; ; i++) {{ 'x'.repeat({work}); if (i % 100 == 0) console.log(i) }}"
        result = engine.evaluate(code, {})
        assert (result.status, result.by_clock) == ("cpu_limit", False)
        return int(result.logs.split()[-1])

    with closing(BlockingEngine(ScriptLimits(steps=100_000))) as engine:
        turns = {last_turn(work) for work in (2, 2, 10_000)}
    assert len(turns) == 1
    assert 45_000 < turns.pop() < 55_000, "a turn is two steps"


@pytest.mark.parametrize("name", [name for name in SPINS if name not in IN_BUILT_INS])
def test_steps_stop_a_script_long_before_the_clock(counting, name):
    result = counting.evaluate(SPINS[name], {})
    assert (result.status, result.by_clock) == ("cpu_limit", False)


def test_the_clock_stops_work_inside_a_built_in_and_says_so(hasty):
    result = hasty.evaluate(SPINS["sorting a sparse array"], {})
    assert (result.by_clock, "0.05 s of CPU" in result.text) == (True, True)
