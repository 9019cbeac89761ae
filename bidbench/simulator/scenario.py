"""The scripted agents and callers that the stand-in provider plays in a scenario."""

import random
from collections.abc import Mapping

from bidbench.grading.key import Key
from bidbench.grading.scenario.plays import Play, Plays, caller_text, load_plays, next_move
from bidbench.simulator.script import Exchange, Reply
from bidbench.suite.case import Case


class Stage:
    def __init__(self, cases: Mapping[str, Case], keys: Mapping[str, Key]) -> None:
        idle = Plays(careful=Play())
        self._plays = {
            id: load_plays(keys[id].folder) or (idle if case.is_scenario else None)
            for id, case in cases.items()
        }

    def reply(
        self, case_id: str, as_caller: bool, exchange: Exchange, mistake: random.Random | None
    ) -> Reply | None:
        """None if the case is to be solved from its key. `mistake` picks a careless agent."""
        if (plays := self._plays[case_id]) is None:
            return Reply(caller_text(Play(), exchange.turn)) if as_caller else None
        play = plays.careful
        if mistake and plays.careless:
            play = mistake.choice(list(plays.careless.values()))
        return Reply(caller_text(play, exchange.turn)) if as_caller else acted(play, exchange)


def acted(play: Play, exchange: Exchange) -> Reply:
    text, calls = next_move(play, exchange.turn, exchange.step)
    return Reply(text, tuple(calls))
