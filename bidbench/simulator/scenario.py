"""The scripted agents and callers that the stand-in provider plays in a scenario."""

from bidbench.grading.scenario.plays import Move, Play, Plays, caller_text, load_plays, next_move

__all__ = ["Move", "Play", "Plays", "caller_text", "load_plays", "next_move"]
