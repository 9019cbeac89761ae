import pytest

from bidbench.errors import InputError
from bidbench.files import read_json, read_toml
from bidbench.suite.load import load_case

PATH, CURLY, INCH, NUMBER = "In a path write /", "straight quotation", '12\\" pipe', "as 1450.50"


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("language", "line", "cure"),
    [
        ("toml", r'tab = "C:\Users\ann\tab.csv"', PATH),
        ("toml", r'tab = "data\sheet.csv"', PATH),
        ("toml", 'tab = "data\\"', PATH),
        ("toml", "prompt = \u201cWho is low?\u201d", CURLY),
        ("toml", 'prompt = "Who is low?\u201d', CURLY),
        ("toml", 'prompt = "Price the 12" pipe."', INCH),
        ("toml", 'prompt = "Price the \u201cbig\u201d 12" pipe."', INCH),
        ("toml", 'size = "12""', INCH),
        ("toml", "total = 1,450.50", NUMBER),
        ("toml", "total = $1450", NUMBER),
        ("toml", "keep = True", "lower case"),
        ("toml", "tier = basic", "Put text in quotation marks"),
        ("toml", 'tier: "basic"', "Write = between"),
        ("toml", 'prompt = "Who is', "on its line"),
        ("json", r'"file": "C:\Users\ann",', PATH),
        ("json", "\u201cbidder\u201d: \u201cAlder\u201d,", CURLY),
        ("json", '"bidder": "Alder\u201d,', CURLY),
        ("json", '"item": "12" pipe",', INCH),
        ("json", '"total": 1,450.50,', NUMBER),
        ("json", '"total": 1450,50,', NUMBER),
        ("json", "'total': 1,", "double quotation marks"),
        ("json", '"rows": [1, 2,],', "Remove the comma"),
        ("json", '"item": "a" "unit": "b",', "Put a comma"),
        ("json", "// a note", "no comments"),
        ("json", '"bond": None,', "Write null"),
    ],
)
def test_a_slip_shows_its_line_and_its_cure(tmp_path, language, line, cure, ending):
    lines = ["a = 1", line, "z = 2"] if language == "toml" else ['{"a": 1,', line, '"z": 2}']
    (file := tmp_path / "file").write_bytes(ending.join(lines).encode())
    with pytest.raises(InputError) as raised:
        (read_toml if language == "toml" else read_json)(file)
    first, shown, told = str(raised.value).split("`")
    assert ("line 2:" in first, shown, cure in told) == (True, line, True)


def test_a_credential_on_the_line_is_not_shown(tmp_path):
    (file := tmp_path / "file").write_text('{"API_KEY": "made-up-0123456789abcdefgh" "a": 1}')
    with pytest.raises(InputError, match="API_KEY") as raised:
        read_json(file)
    assert "0123456789" not in str(raised.value)


def test_a_windows_path_that_happens_to_parse_is_explained(tmp_path):
    (case := tmp_path / "cases/a").mkdir(parents=True)
    (case / "case.toml").write_text('prompt = "Go."\n[sources]\ntab = "data\\tab.csv"')
    with pytest.raises(InputError, match=PATH):
        load_case(case)
