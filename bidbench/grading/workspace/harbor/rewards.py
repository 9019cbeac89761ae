"""From the reward files that a Harbor task's tests leave to a score."""

import json
import os
from contextlib import suppress
from pathlib import Path
from statistics import fmean

from bidbench.isolation.shell import read_written

_MAX_BYTES = 1 << 16


def read_reward(folder: Path) -> tuple[str, str]:
    """The score, or no text if there is none from 0 to 1, and what the files said."""
    scores, told = [], ""
    for name in ("reward.txt", "reward.json"):
        if os.path.lexists(folder / name):
            text = (read_written(folder / name, _MAX_BYTES) or b"").decode(errors="replace")
            scores.append(_score(text, is_json=name.endswith(".json")))
            told += f"\n{name}: {text.strip():.500}"
    known = [score for score in scores if score is not None]
    # Code that the tests import could have written the other file.
    return (repr(min(known)).removesuffix(".0") if known and known == scores else ""), told


def _score(text: str, is_json: bool) -> float | None:
    with suppress(ValueError, TypeError, RecursionError, OverflowError):
        named = json.loads(text) if is_json else {"reward": text}
        if isinstance(named, dict):
            values = [
                float(v) for v in ([named["reward"]] if "reward" in named else named.values())
            ]
            if values and all(0 <= value <= 1 for value in values):
                return fmean(values)
    return None
