import pytest

from bidbench.suite.caller import Caller, Line, read_line, scripted_line
from bidbench.suite.prompts import caller_system_prompt
from tests.environments.worlds import shop


def scripted(*script):
    return Caller(persona="A driver.", goal="Book a load.", script=script)


def test_plain_lines_are_said_in_order_and_then_the_call_ends():
    caller = scripted("One.", "Two.")
    lines = [scripted_line(caller, ["Hm."] * turns) for turns in (1, 2, 3)]
    assert lines == [Line("One.", False), Line("Two.", False), None]


def test_a_script_branches_on_what_the_agent_last_said():
    caller = scripted(
        {"when": r"BK-\d+", "unless": "can't", "say": "Thanks.", "hangs_up": True},
        {"when": "your mc", "say": "It's 7."},
        {"say": "Book it.", "repeats": True},
    )
    assert scripted_line(caller, ["Your MC?"]).text == "It's 7."
    assert scripted_line(caller, ["Your MC?", "Your MC?", "Well?"]).text == "Book it."
    assert scripted_line(caller, ["I can\u2019t find BK-1."]).text == "Book it."
    assert scripted_line(caller, ["Well?", "It is BK-1."]) == Line("Thanks.", True)
    assert scripted_line(caller, ["It is BK-1.", "Bye."]) is None


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (" Don't hang up! ", Line("Don't hang up!", False)),
        ("Book it. [HANG UP]", Line("Book it.", True)),
        ("Bye.\n**[hangs up]**", Line("Bye.", True)),
        ("[HANG_UP]", Line("", True)),
        ("\n", Line("", True)),
    ],
)
def test_a_model_hangs_up_with_a_marker_that_the_agent_never_sees(text, line):
    assert read_line(text) == line


def test_a_model_playing_the_caller_gets_its_part_and_nothing_of_the_agents():
    case = shop(
        instructions="The ceiling is 1450.", caller={"persona": "Rosa.", "goal": "Get pie."}
    )
    prompt = caller_system_prompt(case)
    for part in ("Rosa.", "Get pie.", "Hello.", "beyond your goal", "confirms", "2031-03-04"):
        assert part in prompt
    assert "1450" not in prompt
