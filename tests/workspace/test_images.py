"""Cases with an image, built by the real buildah."""

import pytest

from bidbench.authoring.lint import lint
from bidbench.environments.workspace.store import keep_workspace, workplace_of
from bidbench.errors import InputError
from bidbench.isolation.shell import open_shell
from bidbench.simulator.script import SHELL, SKILL, Reply
from bidbench.suite.load import load_case
from bidbench.suite.profile.archive import kept_archive, unpack
from bidbench.suite.profile.load import load_profile
from tests.live import Provider, in_order
from tests.setups.team import SKILL_FILES
from tests.workspace.desk import DONE, SETTINGS, kept_case, left, outputs, work, write_case
from tests.workspace.tiny import BASE, verdict_after, write_files

pytestmark = pytest.mark.usefixtures("images")
NAMED = f'image = "{BASE}"\n'
SOLVE = "echo 'echo 3' > total.sh"


def with_dockerfile(suite, steps, **files):
    texts = {"case.toml": 'prompt = "Go."\nimage = "Dockerfile"\n', "Dockerfile": steps, **files}
    return load_case(write_files(suite / "cases" / "own", texts))


def printed(case, script):
    with open_shell(workplace_of(case)) as shell:
        return shell.run(script, 60).output


def test_a_dockerfile_is_built_once_and_gives_its_folder_and_variables(tmp_path, monkeypatch):
    monkeypatch.setenv("HOSTS_KEY", "secret")
    steps = f"""FROM {BASE}
        ARG HOSTS_KEY
        ENV RATE=7 TAKEN=$HOSTS_KEY
        WORKDIR /srv/bids
        COPY answer .
        RUN cat answer > made; rm answer; echo "$HOSTS_KEY" >> made"""
    case, said = with_dockerfile(tmp_path, steps, answer="42"), []
    keep_workspace(case, tmp_path, said.append)
    assert printed(case, "echo $PWD $RATE $TAKEN $UID $(ls) $(<made)") == "/srv/bids 7 0 made 42\n"
    (tmp_path / "cases/own/case.toml").write_text('prompt = "Other."\nimage = "Dockerfile"\n')
    keep_workspace(load_case(tmp_path / "cases/own"), tmp_path, said.append)
    assert len(said) == 1
    write_files(tmp_path / "graders_private/own", {"test.sh": "false"})
    assert [(result.faults, result.unused) for result in lint(tmp_path)] == [((), ())]
    assert with_dockerfile(tmp_path, steps, answer="43").digest != case.digest


def test_a_workspace_and_its_setup_go_into_a_named_image(tmp_path):
    toml = f'{NAMED}setup = "cp total.sh /usr/bin/kept; echo >> /usr/bin/ls"'
    case = kept_case(tmp_path, toml=toml, solve=SOLVE)
    assert printed(case, "echo $PWD; bash /usr/bin/kept") == "/workspace\n1\n"
    assert [(result.faults, result.unused) for result in lint(tmp_path)] == [((), ())]
    other = kept_case(tmp_path, name="other", toml=NAMED)
    assert printed(other, "ls /usr/bin/kept 2> /dev/null; ls") == "total.sh\n"
    summed = "sha256sum /usr/bin/ls"
    assert printed(other, summed) != printed(case, summed)


def test_no_attempt_changes_the_image_or_sees_this_machine(tmp_path):
    case = kept_case(tmp_path, toml=NAMED)
    assert printed(case, "rm /usr/bin/cat total.sh; ls") == ""
    assert printed(case, f"cat total.sh; ls {tmp_path} 2> /dev/null") == "echo $((2 - 1))\n"


def test_the_tests_see_changes_anywhere_but_in_the_system(tmp_path):
    test = '[ "$(cat /data/a /tmp/b /root/c)" = 123 ] && [ ! -e /usr/bin/d ] && [ ! -e /e ]'
    case = kept_case(tmp_path, toml=NAMED, test=test, solve=None)
    script = "mkdir /data; printf 1 > /data/a; printf 2 > /tmp/b; printf 3 > ~/c; >/usr/bin/d >/e"
    verdict = verdict_after(tmp_path, case, script)
    assert verdict.accepted
    assert str(verdict.checks[-1].detail) == "the agent changed /e, /usr/bin/d"


def test_a_real_cli_works_in_an_image_and_leaves_only_its_work(tmp_path):
    case = kept_case(tmp_path, toml=NAMED)
    replies = Reply(calls=((SHELL, {"command": f"{SOLVE}; echo $UID in $PWD"}),)), DONE
    with Provider() as provider:
        provider.script = lambda exchange: replies[exchange.step]
        played = work(provider, case)
    assert "0 in /workspace" in outputs(played)
    assert list(left(played)) == ["workspace/total.sh"]


def test_a_profile_works_in_an_image_and_is_no_change_to_it(tmp_path):
    profile = load_profile(write_files(tmp_path / "team", SKILL_FILES), "profile")
    unpack(profile, kept_archive(profile.sha256))
    setting = SETTINGS["claude-code"].model_copy(update={"profile": profile})
    with Provider() as provider:
        provider.script = in_order(Reply(calls=((SKILL, {"name": "rounding"}),)), DONE)
        played = work(provider, kept_case(tmp_path / "suite", toml=NAMED), setting=setting)
    assert "Use a half cent." in str(provider.requests[-1].body)
    assert played.summary.uses == {"skill rounding": 1}
    assert not left(played)


@pytest.mark.parametrize(
    ("steps", "told"),
    [
        ("FROM localhost/absent:1", "absent:1.*`buildah pull`, or set BIDBENCH_PULL=1"),
        (f"FROM {BASE}\nRUN echo it broke; exit 3", "(?s)image: buildah failed.*it broke"),
        ("FROM scratch\nCOPY Dockerfile /", "it has no /bin/bash"),
        (f"FROM {BASE}\nRUN rm -rf /root; ln -s /home /root", "/root must be a folder"),
    ],
)
def test_an_image_that_cannot_be_used_is_refused(tmp_path, steps, told):
    with pytest.raises(InputError, match=told):
        keep_workspace(with_dockerfile(tmp_path, steps), tmp_path, print)


@pytest.mark.parametrize("image", ['"a b"', '"--pull"', "3", '"../other/Dockerfile"'])
def test_a_bad_name_is_refused(tmp_path, image):
    with pytest.raises(InputError, match=r"case\.toml: image: "):
        write_case(tmp_path, toml=f"image = {image}")


def test_a_run_cannot_have_an_image_built_that_its_suite_lacks(tmp_path):
    frozen = with_dockerfile(tmp_path, f"FROM {BASE}\nENV A=1")
    with_dockerfile(tmp_path, f"FROM {BASE}\nENV A=2")
    with pytest.raises(InputError, match="that the run froze"):
        keep_workspace(frozen, tmp_path, print)
