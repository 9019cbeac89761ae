"""`import dataset`."""

import csv
import io
import json

import pytest
import xlsxwriter
from click.testing import CliRunner

from bidbench.authoring.lint import lint
from bidbench.cli.main import main
from bidbench.suite.load import load_cases

HEADER = ["Id", "Question", "Answer", "Topic", "Passage", "Working"]
ROWS = [
    ["q/1", 'Peña asks: "how\nmany?"', 18, "Sums; easy", "p1", "nine twice"],
    ["q2", "Which river, then?", "Nile", "", "p1", "see the map"],
]
OPTIONS = "--id id --tags topic --cluster passage"


@pytest.fixture
def imported(tmp_path):
    def run(name, data, options="", error=None):
        if data is not None:
            (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
        words = (
            f"--prompt question --answer answer {options}" if "--prompt" not in options else options
        )
        out = tmp_path / "suite"
        command = ["import", "dataset", str(tmp_path / name), "--out", str(out), *words.split()]
        result = CliRunner().invoke(main, command, catch_exceptions=False)
        if error:
            assert (result.exit_code, out.exists()) == (2, False) and error in result.output
            return None
        assert result.exit_code == 0, result.output
        assert not [fault for found in lint(out) for fault in found.faults]
        private = out / "graders_private"
        return [(c, (private / c.id / "expected.txt").read_text()) for c in load_cases(out)]

    return run


def as_csv(rows, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue()


def jsonl(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


OBJECTS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
MESSY = [["Exported quiz"], [], HEADER, ROWS[0], [""] * 6, HEADER, ROWS[1]]
FILES = {
    "a.jsonl": "\ufeff" + jsonl(*OBJECTS).replace("\n", "\r\n\r\n"),
    "a.json": json.dumps({"name": "quiz", "examples": OBJECTS}, indent=1),
    "a.csv": as_csv([HEADER, *ROWS]),
    "semicolons.csv": as_csv(MESSY, delimiter=";").encode("windows-1252"),
    "a.txt": as_csv(MESSY, delimiter="\t").encode("utf-16"),
    "a.xlsx": None,
}


@pytest.mark.parametrize("name", FILES)
def test_every_form_of_a_table_gives_the_same_suite(tmp_path, imported, name):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet().write(0, 0, "Notes")
        sheet = book.add_worksheet()
        for number, row in enumerate(MESSY):
            sheet.write_row(number, 1, row)
    found = imported(name, FILES[name], OPTIONS)
    assert [(c.id, c.prompt, c.tags, c.cluster, answer) for c, answer in found] == [
        ("q-1", ROWS[0][1], ("sums", "easy"), "p1", "18\n"),
        ("q2", ROWS[1][1], (), "p1", "Nile\n"),
    ]
    public = "".join(file.read_text() for file in (tmp_path / "suite/cases").glob("*/*"))
    assert not any(private in public for private in ("18", "Nile", "nine twice"))


@pytest.mark.parametrize(
    ("answer", "lines"),
    [
        ("9 * 2 = <<9*2=18>>18\n#### 18", "18\n"),
        ("Halve it.\nSo $\\boxed{\\frac{1}{2}}$.", "1/2\n"),
        (["Nile", "River Nile", "Nile"], "Nile\nRiver Nile\n"),
        (False, "false\n"),
        (0, "0\n"),
    ],
)
def test_an_answer_may_be_worked_out_or_have_several_spellings(imported, answer, lines):
    ((case, written),) = imported("a.jsonl", jsonl({"question": "What?", "answer": answer}))
    assert (case.id, case.answers_in_text, written) == ("row-00001", True, lines)


@pytest.mark.parametrize(
    ("choices", "answers"),
    [
        (["7", "8", "9"], ["a", "(C)"]),
        (["7", "8", "9"], [0, 2]),
        (["7", "8", "9"], [1, 3]),
        (["A)7", "B)8", "C)9"], ["7", "9"]),
        ("7 | 8 | 9", ["A", "C"]),
        ("['7', '8', '9']", ["A", "C"]),
        ({"text": ["7", "8", "9"], "label": ["x", "y", "z"]}, ["X", "Z"]),
    ],
)
def test_choices_are_lettered_however_the_answers_name_them(imported, choices, answers):
    rows = ({"question": "Which?", "answer": answer, "options": choices} for answer in answers)
    found = imported("a.jsonl", jsonl(*rows), "--choices options")
    assert [answer for _, answer in found] == ["A\n", "C\n"]
    assert found[0][0].prompt == "Which?\n\nA) 7\nB) 8\nC) 9"


def test_some_rows_may_give_a_letter_and_others_the_text(imported):
    options = "--no-header --prompt 1 --choices 2,3 --answer 4"
    found = imported("a.csv", 'Which?,x,y,B\nHow much?,"$2,500",$9,"$2,500"\n', options)
    assert [answer for _, answer in found] == ["B\n", "A\n"]


def test_an_answer_that_is_one_choices_letter_and_anothers_text_is_refused_in_a_mix(imported):
    options = "--no-header --prompt 1 --choices 2,3 --answer 4"
    text = "Which?,x,y,B\nAnd?,x,y,x\nGrade?,B,A,A\n"
    imported("a.csv", text, options, error="with answers read as --answer-is")


def test_answers_that_could_count_from_0_or_from_1_are_not_guessed_at(imported):
    text, options = (
        "Which?,7,8,9,1\nAnd?,7,8,9,2\n",
        "--no-header --prompt 1 --choices 2,3,4 --answer 5",
    )
    imported("a.csv", text, options, error="--answer-is from-0 or from-1")
    found = imported("a.csv", text, f"{options} --answer-is from-0")
    assert [answer for _, answer in found] == ["B\n", "C\n"]


@pytest.mark.parametrize(
    ("name", "data", "options", "error"),
    [
        ("a.csv", "query,answer\nWhy?,1\n", "", "no column is 'question'. Its columns: query"),
        ("a.csv", "question,answer\nWhy?,1\nHow?,\n", "", "row 3: answer: it is empty"),
        ("a.csv", "question,answer\nWhy, then?,1\n", "", "row 2: it has more cells"),
        ("a.csv", 'question,answer\n"Why?,1\nHow?,2\n', "", "line 2: not valid CSV"),
        ("a.csv", "question;answer\nWhy?;1,450\n", "", "thousands or decimals"),
        ("a.csv", "question,answer,id\nWhy?,1,a\nHow?,2,A\n", "--id id", "also that of row 2"),
        ("a.csv", "question,answer\nWhy?,1\n", "--tags answer", "is private"),
        ("a.csv", "question,answer\nWhen?,02/01/2031\n", "", "its day or its month first"),
        ("a.csv", "question,answer\n", "", "it has no rows"),
        ("a.jsonl", '{"question": "Why?", "answer": 1}\n{"q', "", "line 2: not valid JSON"),
        ("a.jsonl", jsonl({"question": "Why?", "answer": "A\nB"}), "", "not a short answer"),
        ("a.jsonl", jsonl({"q": "Why?", "answer": 1}), "", "no row has 'question'. Its fields: q"),
        ("a.parquet", b"PAR1\0\0\0", "", "not a text table"),
    ],
)
def test_a_faulty_file_is_named_and_nothing_is_written(imported, name, data, options, error):
    imported(name, data, options, error)
