"""A setting that lacks a part of its set-up is another setting, under any rules."""

from contextlib import suppress

from bidbench.ledger import events
from bidbench.reasons import because
from bidbench.replay.rules import Ending, SoFar
from bidbench.replay.set_up import arrivals
from bidbench.shapes import MalformedError


def arrives_whole(so_far: SoFar, request: events.Request) -> Ending | None:
    setting = so_far.terms.setting
    if so_far.meter.exchanges or not setting.has_set_up:
        return None
    # Another rule deals with a request that can't be read.
    with suppress(MalformedError):
        for part, arrived in arrivals(setting, so_far.terms.api, request):
            if not arrived:
                return Ending("violation", because("part_absent", part))
    return None
