import io
import os
import tarfile

import pytest

from bidbench.errors import InputError
from bidbench.report.set_ups import changed_set_ups, usual_pairs
from bidbench.suite.config import load_config
from bidbench.suite.profile.archive import kept_archive, unpack, unpacked
from bidbench.suite.profile.load import load_profile
from tests.setups.team import AGENT, FILES, SECRET, SKILL, config, mcp, write

pytestmark = pytest.mark.usefixtures("spare_cache")


def profile_of(folder, files):
    return load_profile(write(folder, files), "config.toml: profile")


def frozen(profile):
    with tarfile.open(fileobj=io.BytesIO(kept_archive(profile.sha256))) as archive:
        return archive.getnames()


def test_a_model_can_do_without_the_set_up_and_no_caller_or_judge_gets_it(tmp_path):
    write(tmp_path / "team", FILES)
    write(tmp_path, {"brief.md": "\ufeffBe brief.\r\nVery.\r\n"})
    top = 'profile = "team"\ninstructions = {file = "brief.md"}'
    loaded = load_config(
        config(tmp_path, 'label = "a"', 'label = "b"\nprofile = ""\ninstructions = ""', top=top)
    )
    full, bare = loaded.settings
    assert (full.instructions, full.profile.name) == ("Be brief.\nVery.", "team")
    assert not (bare.has_set_up or loaded.caller.has_set_up or loaded.judge.has_set_up)
    with pytest.raises(InputError, match=r"judge\.instructions: only a model under test"):
        load_config(config(tmp_path, top='[judge]\ninstructions = "Be kind."'))


def test_only_what_a_cli_uses_is_frozen_and_no_secret_or_eval(tmp_path, monkeypatch):
    monkeypatch.setenv("RATE", "99")
    more = [".credentials.json", "hooks/a.sh", "skills/rounding/.env", "skills/rounding/evals/a"]
    profile = profile_of(tmp_path / "team", FILES | dict.fromkeys(more, "private"))
    assert frozen(profile) == ["servers/rates.sh", "skills/rounding/SKILL.md"]
    assert profile.left_out == (".credentials.json", "hooks", "skills/rounding/.env")
    assert profile.memory.endswith("follow docs/style.md.\n\nWrite cents in full.")
    (server,) = profile.servers
    assert server.argv == ("sh", "-f", "/profile/servers/rates.sh")
    assert server.env == {"RATE": "7", "API_TOKEN": "withheld", "WHO": "withheld"}


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        (["--api-key", "hunter2", "--max-tokens", "5"], "--api-key withheld --max-tokens 5"),
        (["--password=hunter2", "--root=."], "--password=withheld --root=."),
        (["postgres://sam:hunter2@db/bids"], "withheld"),
        (["--header", "Authorization: Bearer hunter2"], "--header withheld"),
        (["--token", "${TOKEN}", "a=b"], "--token withheld a=b"),
    ],
)
def test_a_secret_among_a_servers_arguments_is_withheld(tmp_path, given, kept):
    profile = profile_of(tmp_path / "team", {".mcp.json": mcp(command="serve", args=given)})
    assert " ".join(profile.servers[0].argv) == f"serve {kept}"


def test_a_profile_saved_on_another_system_is_the_same_profile(tmp_path):
    clean = profile_of(tmp_path / "a" / "team", FILES)
    texts = {name: text for name, text in FILES.items() if name.endswith((".md", ".json"))}
    saved = {name: "\ufeff" + text.replace("\n", "\r\n") for name, text in texts.items()}
    clutter = {".DS_Store": "x", "skills/.DS_Store": "x", "skills/rounding/SKILL.md~": "x"}
    folder = write(tmp_path / "b" / "team", FILES | saved | clutter)
    os.utime(folder / "servers/rates.sh", (1, 1))
    assert profile_of(folder, {}) == clean


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"notes.txt": "x"}, "has no CLAUDE.md or AGENTS.md"),
        ({"SKILL.md": SKILL}, "is one skill"),
        ({"CLAUDE.md": "One.", "AGENTS.md": "Two."}, "differ"),
        ({"CLAUDE.md": "See @.env", ".env": "A=1"}, "can hold secrets"),
        ({"CLAUDE.md": "See @../outside.md", "../outside.md": "x"}, "outside the profile"),
        ({"skills/a/skill.txt": "x"}, "each skill is a file skills/NAME/SKILL.md"),
        ({"skills/a/SKILL.md": "No front matter."}, "begin it with `name:`"),
        ({"skills/a/SKILL.md": "---\ndescription: a: b\n---\n"}, "not valid YAML"),
        ({"skills/a/SKILL.md": SKILL.replace("rounding", "../x")}, "name: use up to 64"),
        ({"skills/a/SKILL.md": SKILL, "skills/b/SKILL.md": SKILL}, "two of them"),
        ({"skills/a/SKILL.md": SKILL, "skills/a/s/graders_private/c/t": "x"}, "no agent may see"),
        ({".mcp.json": mcp(type="http", url="http://127.0.0.1/mcp")}, "has no network"),
        ({".mcp.json": mcp(command="${HOME}/bin/serve")}, r"\$\{HOME\} would come from this"),
        ({".mcp.json": mcp(args=["x"])}, "command: this field is required"),
        ({".mcp.json": mcp(command="x", args=["\ud800"])}, "half a character"),
        ({".mcp.json": "[]"}, "expected"),
        (FILES | {"agents/bid-checker.md": AGENT + SECRET}, "it holds a secret of .mcp.json"),
        ({"CLAUDE.md": "Use made-up-key-of-the-shell."}, r"it holds the value of \$SHOP_KEY"),
    ],
)
def test_a_faulty_profile_is_refused_with_its_cause(tmp_path, monkeypatch, files, said):
    monkeypatch.setenv("SHOP_KEY", "made-up-key-of-the-shell")
    with pytest.raises(InputError, match=said):
        profile_of(tmp_path / "team", files)


def test_a_projects_own_folder_is_a_profile(tmp_path):
    files = {"skills/a/SKILL.md": SKILL, "agents/a.md": AGENT, "settings.json": "{}"}
    profile = profile_of(tmp_path / "repo", {f".claude/{n}": text for n, text in files.items()})
    assert [part.name for part in (*profile.skills, *profile.agents)] == ["rounding", "bid-checker"]
    assert profile.left_out == (".claude/settings.json",)


def test_a_skill_may_be_a_link_but_may_hold_none_that_leads_out(tmp_path):
    skill, folder = write(tmp_path / "mine", {"SKILL.md": SKILL}), tmp_path / "team"
    (folder / "skills").mkdir(parents=True)
    (folder / "skills" / "linked").symlink_to(skill)
    assert frozen(profile_of(folder, {})) == ["skills/rounding/SKILL.md"]
    (skill / "notes").symlink_to(write(tmp_path, {"diary": "x"}) / "diary")
    with pytest.raises(InputError, match="a link that leads out"):
        profile_of(folder, {})


def test_with_is_paired_against_without_and_not_against_another_model(tmp_path):
    told = 'instructions = "Be brief."'
    tables = [f'label = "with"\n{told}', 'label = "without"', 'label = "other"\nmodel = "m"']
    settings = load_config(config(tmp_path, *tables)).settings
    with_, without, other = (setting.name for setting in settings)
    assert usual_pairs(settings) == [(without, with_), (without, other)]
    assert usual_pairs(settings[::2]) == [(with_, other)]
    assert changed_set_ups([*settings, settings[0].without_set_up(), settings[1]]) == [with_]


def test_a_profile_is_unpacked_with_its_programs_and_links(tmp_path):
    skill = write(tmp_path / "team", FILES | {"skills/rounding/run": "true"}) / "skills/rounding"
    (skill / "run").chmod(0o700)
    (skill / "again").symlink_to("run")
    profile = profile_of(tmp_path / "team", {})
    unpack(profile, kept_archive(profile.sha256))
    copy = unpacked(profile) / "skills/rounding"
    assert (copy / "again").is_symlink() and (copy / "again").read_text() == "true"
    assert [os.access(copy / name, os.X_OK) for name in ("run", "SKILL.md")] == [True, False]


@pytest.mark.parametrize(
    "members",
    [
        [("../../out", tarfile.REGTYPE, "")],
        [("up", tarfile.SYMTYPE, "../.."), ("up/out", tarfile.REGTYPE, "")],
        [("skills", tarfile.SYMTYPE, "here/.."), ("here", tarfile.SYMTYPE, ".")],
        [("same", tarfile.LNKTYPE, "../../other")],
        [("pipe", tarfile.FIFOTYPE, "")],
    ],
)
def test_an_archive_that_reaches_outside_its_folder_is_refused(tmp_path, members):
    profile, buffer = profile_of(tmp_path / "team", FILES), io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, kind, target in members:
            info = tarfile.TarInfo(name)
            info.type, info.linkname = kind, target
            archive.addfile(info)
    with pytest.raises(InputError, match=r"team can't be unpacked|File exists"):
        unpack(profile, buffer.getvalue())
    assert [path.suffix for path in unpacked(profile).parent.iterdir()] == [".tar"]
