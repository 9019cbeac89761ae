import pytest

from bidbench.authoring.generate import BUNDLED_SEED, generate
from bidbench.authoring.write import write_suite
from bidbench.errors import CheckFailedError, InputError
from bidbench.paths import BUNDLED
from bidbench.suite.load import load_cases

GENERATOR = """
from bidbench.authoring.draft import Draft
from ._helper import draw

def generate(rng):
    return Draft(id={id!r}, prompt="What is n?", expected={{"n": draw(rng)}})
"""


@pytest.fixture
def folder(tmp_path):
    group = tmp_path / "generators/sums"
    group.mkdir(parents=True)
    (group.parent / "__init__.py").touch()
    (group / "__init__.py").touch()
    (group / "_helper.py").write_text("def draw(rng): return rng.randrange(10**9)")
    (group / "tables.py").write_text("ROWS = []")
    for name in ("one", "two"):
        (group / f"{name}.py").write_text(GENERATOR.format(id=f"case-{name}"))
    return group.parent


def test_a_seed_fixes_each_case_whichever_others_are_chosen(folder):
    one, two = generate(7, folder=folder)
    assert list(generate(7, ids=["case-two"], folder=folder)) == [two]
    assert one.expected != two.expected
    assert next(generate(8, folder=folder)).expected != one.expected


def test_variants_differ_and_stay_one_cluster(folder, tmp_path):
    drafts = list(generate(7, 10, ["case-one"], folder))
    write_suite(drafts, tmp_path / "out")
    cases = load_cases(tmp_path / "out")
    assert [case.id for case in cases] == [f"case-one-v{n:02}" for n in range(1, 11)]
    assert {case.cluster for case in cases} == {"case-one"}
    assert len({draft.expected["n"] for draft in drafts}) == 10


def test_an_unknown_case_leaves_nothing_behind(folder, tmp_path):
    with pytest.raises(InputError, match="Did you mean case-two"):
        write_suite(generate(7, ids=["case-one", "case-tw"], folder=folder), tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_generator_that_fails_is_named(folder):
    (folder / "sums/two.py").write_text("def generate(rng): return 1 / 0")
    with pytest.raises(CheckFailedError, match=r"two\.py:1: the generator sums\.two .* seed 7"):
        list(generate(7, folder=folder))


def test_the_bundled_suite_is_what_its_seed_gives():
    """After changing a generator, copy the output of `bidbench generate --seed 1` over it."""
    made = {
        name: text.encode()
        for draft in generate(BUNDLED_SEED)
        for name, text in draft.files().items()
    }
    found = {
        path.relative_to(BUNDLED).as_posix(): path.read_bytes()
        for half in ("cases", "graders_private")
        for path in (BUNDLED / half).glob("[!_.]*/**/[!.]*")
        if path.is_file()
    }
    assert sorted(name for name in made | found if made.get(name) != found.get(name)) == []
