import pytest

from bidbench.errors import InputError
from bidbench.suite.load import load_cases

TEXT = "Bidder,Total\r\nPe\u00f1a \u2013 Sons,\u20ac5\r\n"


@pytest.fixture
def load(tmp_path):
    for name in ("cases/one", "cases/two", "cases/_shared", "graders_private/one"):
        (tmp_path / name).mkdir(parents=True)
        (tmp_path / name / "file.txt").write_text(name)
    (tmp_path / "cases/one/link.txt").symlink_to(tmp_path / "graders_private/one/file.txt")

    def source(name="tab.csv", data=b"x"):
        (tmp_path / "cases/one/tab.csv").write_bytes(data)
        (tmp_path / "cases/one/case.toml").write_text(f"prompt = 'Go.'\n[sources]\ntab = '{name}'")
        return load_cases(tmp_path, ["one"])[0].sources["tab"]

    return source


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "windows-1252"])
def test_a_source_reads_the_same_however_windows_saved_it(load, encoding):
    assert load(data=TEXT.encode(encoding)) == TEXT


def test_cases_can_share_a_file(load):
    assert load("../_shared/file.txt") == load("..\\_shared\\file.txt") == "cases/_shared"


@pytest.mark.parametrize(
    "name",
    [
        "../../graders_private/one/file.txt",
        "../two/file.txt",
        "link.txt",
        "/etc/passwd",
        "no.csv",
        ".",
    ],
)
def test_a_source_that_is_missing_or_not_the_cases_own_is_refused(load, name):
    with pytest.raises(InputError, match=r"case\.toml: sources\.tab"):
        load(name)


@pytest.mark.parametrize(
    "data",
    [
        b"",
        b" \n",
        b"x" * 4_000_001,
        b"PK\x03\x04xl",
        TEXT.encode("utf-16-le"),
    ],
    ids=["empty", "blank", "too long", "a workbook", "no byte order mark"],
)
def test_a_source_that_the_cli_could_not_show_is_refused(load, data):
    with pytest.raises(InputError, match=r"case\.toml: sources\.tab"):
        load(data=data)


def test_the_longest_source_loads(load):
    assert len(load(data=b"x" * 500_000)) == 500_000


@pytest.fixture
def hundred(tmp_path):
    for n in range(100):
        (folder := tmp_path / "cases" / f"c{n:02}").mkdir(parents=True)
        (folder / "case.toml").write_text(f"prompt = 'Go.'\ntags = ['{('even', 'odd')[n % 2]}']")
    return lambda *given, **options: [case.id for case in load_cases(tmp_path, *given, **options)]


def test_a_case_is_chosen_by_its_id_or_a_glob(hundred):
    assert hundred(["c[1-2]7", "c05", "*99"]) == ["c05", "c17", "c27", "c99"]
    with pytest.raises(InputError, match=r"has no case 'd\*'"):
        hundred(["c05", "d*"])


def test_a_sample_follows_from_its_seed_and_holds_every_smaller_one(hundred):
    ten = hundred(limit=10)
    assert len(ten) == 10 and hundred()[:10] != ten == hundred(limit=10)
    assert set(ten) < set(hundred(limit=30))
    assert ten != hundred(limit=10, seed=1)
    assert hundred(limit=101) == hundred()
    odd = hundred(["c[0-4]*"], ["odd"], limit=10)
    assert len(odd) == 10 and all(int(id[1:]) in range(1, 50, 2) for id in odd)
