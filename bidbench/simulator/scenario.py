"""The scripted agents and callers that the stand-in provider plays in a scenario."""

import random

from bidbench.grading.scenario.plays import Play, Plays, caller_text, next_move
from bidbench.simulator.script import Reply, SeenRequest


def scripted_reply(
    plays: Plays | None, as_caller: bool, exchange: SeenRequest, mistake: random.Random | None
) -> Reply | None:
    """None if the case has no scripted agent. `mistake` picks a careless one."""
    if plays is None:
        return Reply(caller_text(Play(), exchange.turn)) if as_caller else None
    play = plays.careful
    if mistake and plays.careless:
        play = mistake.choice(list(plays.careless.values()))
    return Reply(caller_text(play, exchange.turn)) if as_caller else acted(play, exchange)


def acted(play: Play, exchange: SeenRequest) -> Reply:
    text, calls = next_move(play, exchange.turn, exchange.step)
    return Reply(text, tuple(calls))
