"""Scripted agents for a scenario: a careful one, and careless ones that must fail."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, JsonValue

from bidbench.files import read_toml
from bidbench.model import Frozen, validate
from bidbench.suite.caller import HANG_UP
from bidbench.suite.scenario import Texts

PLAYS_FILE = "plays.toml"
# What a play says once its moves have run out.
SIGN_OFF = "Goodbye."

# The text of one response, and its calls as tool name and arguments.
Move = tuple[str, list[tuple[str, dict[str, Any]]]]


class Play(Frozen):
    # One response each. Text is said and ends the turn. A table maps tools to their arguments.
    moves: tuple[str | Annotated[dict[str, dict[str, JsonValue]], Field(min_length=1)], ...] = ()
    # What a caller played by a model says after the opening line.
    caller: Texts = ()


class Careless(Play):
    # Exactly the checks that it fails.
    fails: Annotated[Texts, Field(min_length=1)]


class Plays(Frozen):
    careful: Play
    careless: dict[str, Careless] = {}


def load_plays(folder: Path) -> Plays | None:
    """`folder` is the case's private one."""
    file = folder / PLAYS_FILE
    return validate(Plays, read_toml(file), file) if file.exists() else None


def next_move(play: Play, turn: int, step: int) -> Move:
    """Response number `step` to user turn number `turn`, both counted from 0."""
    position = (0, 0)
    for move in play.moves:
        if position == (turn, step):
            return (move, []) if isinstance(move, str) else ("", list(move.items()))
        position = (position[0] + 1, 0) if isinstance(move, str) else (position[0], position[1] + 1)
    return SIGN_OFF, []


def caller_text(play: Play, turn: int) -> str:
    """What a model playing the caller writes after the agent's turn number `turn`, from 0."""
    return play.caller[turn] if turn < len(play.caller) else HANG_UP
