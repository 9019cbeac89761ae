"""Bidder batch 1."""

import random

from bidbench.authoring.draft import Draft

from ._market import draw_split


def generate(rng: random.Random) -> Draft:
    return draw_split(rng).bidder_draft(1)
