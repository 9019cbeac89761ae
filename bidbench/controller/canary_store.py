"""Live canaries, kept in the user's cache until a run with the same set-up adopts them."""

import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from tempfile import NamedTemporaryFile

from pydantic import TypeAdapter, ValidationError

from bidbench.controller.canary import CanaryResult
from bidbench.controller.conversation import Seat
from bidbench.ledger.manifest import Build
from bidbench.paths import cache_dir

_FRESH_FOR = timedelta(days=7)


def place_of(seat: Seat, build: Build, sandbox: str) -> Path:
    """One file for each combination of what a canary's result depends on."""
    endpoint = seat.endpoint
    set_up = [
        seat.rules.setting.model_dump(exclude={"name", "prices", "base_url"}),
        seat.rules.budgets.output_tokens,
        "simulated" if endpoint.scripted else [endpoint.url, endpoint.variable],
        build.sha256,
        sandbox,
        version("bidbench"),
    ]
    return cache_dir() / "canaries" / f"{sha256(json.dumps(set_up).encode()).hexdigest()}.json"


def keep(result: CanaryResult, place: Path) -> None:
    place.parent.mkdir(parents=True, exist_ok=True)
    with NamedTemporaryFile(dir=place.parent, delete=False) as file:
        file.write(TypeAdapter(CanaryResult).dump_json(result))
    Path(file.name).replace(place)


def recall(place: Path, setting: str) -> CanaryResult | None:
    try:
        result = TypeAdapter(CanaryResult).validate_json(place.read_bytes())
    except (FileNotFoundError, ValidationError):
        return None
    fresh = datetime.now(UTC) - datetime.fromisoformat(result.at) < _FRESH_FOR
    return replace(result, setting=setting) if fresh else None
