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
        b"x" * 500_001,
        "\U0001f6a7".encode() * 250_001,
        b"PK\x03\x04xl",
        TEXT.encode("utf-16-le"),
    ],
    ids=["empty", "blank", "long", "long in UTF-16", "a workbook", "no byte order mark"],
)
def test_a_source_that_the_cli_could_not_show_is_refused(load, data):
    with pytest.raises(InputError, match=r"case\.toml: sources\.tab"):
        load(data=data)


def test_the_longest_source_loads(load):
    assert len(load(data=b"x" * 500_000)) == 500_000
