import tracemalloc

import pytest

from bidbench.errors import InputError
from bidbench.files import read_toml
from bidbench.suite.load import load_case

DOTS = "a." * 20_000 + "a"


@pytest.fixture
def file(tmp_path):
    (tmp_path / "cases/one").mkdir(parents=True)
    return tmp_path / "cases/one/case.toml"


@pytest.mark.parametrize(
    "line",
    [f"{DOTS} = 1", f"[{DOTS}]", f"[[{DOTS}]]", f"x = {{{DOTS} = 1}}", "\"a\" . 'b'." * 99 + "c=1"],
    ids=["key", "table", "array", "inline", "quoted"],
)
def test_a_long_dotted_key_is_refused_with_its_line(file, line):
    file.write_text(f'# it\'s\nprompt = """a\n"b" \\""" c""""\n{line}\n')
    with pytest.raises(InputError, match="line 4: a dotted key may have 32 parts"):
        read_toml(file)


def test_very_many_dotted_keys_are_refused(file):
    file.write_text("".join(f"k{n}{'.a' * 30} = 1\n" for n in range(4000)))
    with pytest.raises(InputError, match="100,000 dots"):
        read_toml(file)


@pytest.mark.parametrize("quote", ['"', "'", '"""', "'''"])
def test_dots_in_text_comments_and_numbers_are_no_key(file, quote):
    file.write_text(f"a.b.c = {quote}{DOTS}{quote} # {DOTS}\nn = [{'1.5, ' * 99}]\n")
    assert read_toml(file) == {"a": {"b": {"c": DOTS}}, "n": [1.5] * 99}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (f"prompt = '{'x' * 10_000_000}'", "limit of 4,194,304 bytes"),
        (f"prompt = '{'x' * 500_001}'", "prompt: it has 500,001 characters"),
        ("prompt = 'x'\ninstructions = {file = 'long.txt'}", "instructions: it has 500,001"),
    ],
    ids=["file", "prompt", "instructions"],
)
def test_too_long_a_text_is_refused(file, text, said):
    file.write_text(text)
    file.with_name("long.txt").write_text("x" * 500_001)
    with pytest.raises(InputError, match=said):
        load_case(file.parent)


def test_sources_are_refused_before_all_are_read(file):
    file.with_name("big.txt").write_text("x" * 500_000)
    file.write_text("prompt='x'\n[sources]\n" + "".join(f"s{n}='big.txt'\n" for n in range(2000)))
    tracemalloc.start()
    with pytest.raises(InputError, match="together they pass"):
        load_case(file.parent)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50 << 20
