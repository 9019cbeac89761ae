"""These tests read the generated profile. None of them runs it on macOS."""

import re
from pathlib import Path

from bidbench.isolation.policy import Grant, Readable
from bidbench.isolation.seatbelt import for_macos

AWKWARD = Path('/opt/my "agent") $port\\')
GRANT = Grant(
    (Readable(AWKWARD, AWKWARD), Readable(Path("/opt/bin/node"), Path("/opt/node/22/node"))),
    Path("/private/tmp/home"),
    4321,
)


def render():
    return for_macos("15.1").render(["/opt/bin/node", "-p"], GRANT).argv


def rules():
    text = re.sub(r";.*", "", render()[2])
    return [" ".join(rule.split()) for rule in re.split(r"\n(?=\()", text) if rule.strip()]


def test_the_profile_is_well_formed_and_denies_by_default():
    assert rules()[:2] == ["(version 1)", "(deny default)"]
    assert all(rule.count("(") == rule.count(")") and "$" not in rule for rule in rules())


def test_paths_are_parameters_and_each_is_used():
    argv = render()
    assert argv[:2] == ["/usr/bin/sandbox-exec", "-p"]
    assert argv[-3:] == ["--", "/opt/bin/node", "-p"]
    given = dict(word.removeprefix("-D").split("=", 1) for word in argv[3:-3])
    assert set(given) == set(re.findall(r'\(param "(\w+)"\)', argv[2]))
    assert set(given.values()) == {
        str(AWKWARD),
        "/opt/bin/node",
        "/opt/node/22/node",
        "/private/tmp/home",
    }
    assert "/opt" not in argv[2]


def test_the_gateway_is_the_only_network_rule():
    network = [rule for rule in rules() if "network" in rule]
    assert network == ['(allow network-outbound (remote tcp "localhost:4321"))']


def test_the_only_services_are_those_of_preferences_and_user_names():
    services = " ".join(rule for rule in rules() if "mach-" in rule)
    assert set(re.findall(r'"com\.apple\.(.*?)"', services)) == {
        "cfprefsd.agent",
        "cfprefsd.daemon",
        "system.opendirectoryd.libinfo",
    }
    assert '(allow ipc-posix-shm-read* (ipc-posix-name-prefix "apple.cfprefs."))' in rules()
    assert not [rule for rule in rules() if "preference-write" in rule]


def test_only_the_home_and_devices_are_writable():
    writable = " ".join(rule for rule in rules() if "file-write" in rule)
    assert {name for name in re.findall(r'"(.*?)"', writable) if name[:5] != "/dev/"} == {"HOME"}


def test_no_folder_that_users_install_into_is_readable():
    folders = re.findall(r'\(subpath "(.*?)"\)', " ".join(rules()))
    private = [
        "/Users/a",
        "/usr/local/lib",
        "/Library",
        "/System/Volumes/Data",
        "/private/var/folders",
    ]
    assert folders
    assert not [path for path in private if any(Path(path).is_relative_to(f) for f in folders)]
    assert [rule for rule in rules() if rule.count("(") == 1 and "allow" in rule] == [
        "(allow process-fork)",
        "(allow file-read-metadata)",
    ]


def test_the_run_records_that_it_was_never_tried():
    assert "never been run" in for_macos("15.1").gaps[0]
