from collections import Counter

import pytest
from click.testing import CliRunner

from bidbench.cli.main import main
from bidbench.controller.plan import Choices, choose_config
from bidbench.ledger.extension import order_of_attempts

CONFIG = 'version = "2.1.299"\nmodel = "m"\nefforts = ["low"]\n'
PRICES = '[prices]\nsource = "list"\n[[prices.tiers]]\ninput = 1\noutput = 2\n'
NO_KEYS = dict.fromkeys(["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"])


def run(*args):
    return CliRunner().invoke(main, ["run", *map(str, args)], env=NO_KEYS)


def config_of(tmp_path, text, encoding="utf-8"):
    (tmp_path / "mine.toml").write_bytes(text.encode(encoding))
    return choose_config(Choices(config=str(tmp_path / "mine.toml")))


def test_the_default_plan_is_the_methods_campaign(tmp_path):
    result = run("--effort", "all", "--dry-run", "--out", tmp_path / "run")
    assert result.exit_code == 0
    assert "630 attempts: 42 cases x 3 repeats x 5 settings, 4 at once" in result.stdout
    assert "300 s, 8 responses, 32768 output tokens a response, 32 tool calls" in result.stdout
    assert "max: claude-haiku-5-5 at effort max on claude-code 2.1.299" in result.stdout
    assert not (tmp_path / "run").exists()


def test_the_schedule_is_seeded_and_keeps_settings_level():
    config, cases = choose_config(Choices()), [f"c{n}" for n in range(40)]
    order = order_of_attempts(config, cases)
    assert (
        order
        == order_of_attempts(config, cases)
        != order_of_attempts(config.model_copy(update={"seed": 1}), cases)
    )
    assert len(set(order)) == len(order) == 600
    for end in range(5, 601, 5):
        assert set(Counter(setting for setting, _, _ in order[:end]).values()) == {end // 5}
    assert len({setting for setting, _, _ in order[::5]}) == 5


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (CONFIG + "repeats = 0", "repeats"),
        (CONFIG + "repeats = true", "repeats"),
        (CONFIG + "wokers = 2", "wokers"),
        (CONFIG.replace("efforts", "effort"), "Did you mean efforts?"),
        (CONFIG.replace('"low"', '"turbo"'), "efforts"),
        (CONFIG.replace('"low"', '"low", "LOW"'), "efforts"),
        (CONFIG.replace("2.1.299", "latest"), "version"),
        (CONFIG + 'agent = "nobody"', "agent"),
        (CONFIG + 'base_url = "https://me:secret@127.0.0.1"', "base_url"),
        (CONFIG + "[budgets]\ndeadline_s = nan", "budgets.deadline_s"),
        (CONFIG + PRICES + "up_to_prompt_tokens = 5", "prices"),
        (CONFIG + "[[models]]\n[[models]]", "label"),
        ("model = ", "not valid TOML"),
    ],
)
def test_a_bad_config_is_one_message_with_the_file_and_the_field(tmp_path, text, named):
    (tmp_path / "mine.toml").write_text(text)
    result = run("--config", tmp_path / "mine.toml", "--dry-run")
    assert (result.exit_code, len(result.stderr.splitlines())) == (2, 1)
    assert "mine.toml" in result.stderr
    assert named in result.stderr
    assert "secret" not in result.stderr


@pytest.mark.parametrize(
    ("args", "said"),
    [
        (["--effort", "low,turbo"], "claude-haiku-5-5.toml: efforts"),
        (["--case", "no-such-case"], "no-such-case"),
        (["--tag", "no-such-tag"], "no-such-tag"),
        (["--config", "nowhere"], "claude-haiku-5-5"),
        (["--base-url", "localhost:1"], "--base-url"),
        (["--deadline", "nan"], "--deadline"),
        ([], "ANTHROPIC_API_KEY"),
        ([], "--simulate"),
    ],
)
def test_a_bad_choice_exits_2_and_makes_no_folder(tmp_path, args, said):
    result = run(*args, "--out", tmp_path / "run")
    assert (result.exit_code, (tmp_path / "run").exists()) == (2, False)
    assert said in result.stderr


def test_a_folder_that_is_in_use_is_never_written_to(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    assert run("--simulate", "--out", tmp_path).exit_code == 2
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_config_saved_on_windows_is_the_same_config(tmp_path, encoding):
    windows = CONFIG.replace("\n", "\r\n").replace("low", "Low")
    assert config_of(tmp_path, windows, encoding) == config_of(tmp_path, CONFIG)


def test_another_model_does_not_inherit_the_prices(tmp_path):
    config = config_of(tmp_path, CONFIG + PRICES + '[[models]]\n[[models]]\nmodel = "n"')
    assert [(s.name, s.prices is None) for s in config.settings] == [
        ("m/low", False),
        ("n/low", True),
    ]
