"""Live canaries, kept in the user's cache until a run with the same set-up adopts them."""

import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from tempfile import NamedTemporaryFile

from pydantic import TypeAdapter, ValidationError

from bidbench.controller.preflight.canary import CanaryResult
from bidbench.controller.resolve import Endpoints
from bidbench.gateway.endpoint import Endpoint
from bidbench.ledger.manifest import FORMAT, Build
from bidbench.ledger.records import Canary
from bidbench.ledger.writer import Ledger
from bidbench.paths import cache_dir
from bidbench.suite.config import Config, Setting

_FRESH_FOR = timedelta(days=7)


def place_of(
    config: Config, setting: Setting, endpoint: Endpoint, build: Build, sandbox: str
) -> Path:
    """One file for each combination of what a canary's result depends on."""
    set_up = [
        setting.model_dump(exclude={"name", "prices", "base_url"}),
        config.budgets.output_tokens,
        [endpoint.url, endpoint.variable],
        FORMAT,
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


def adopt(ledger: Ledger, endpoints: Endpoints, sandbox: str) -> None:
    """Record in the run each kept canary that fits it, unless it has that one already."""
    manifest = ledger.run.manifest
    known = {(record.setting, record.at) for record in ledger.run.of_kind(Canary)}
    for setting in manifest.config.settings:
        if endpoint := endpoints.get(setting.name):
            place = place_of(manifest.config, setting, endpoint, manifest.build(setting), sandbox)
            result = _recall(place, setting.name)
            if result and (setting.name, result.at) not in known:
                result.record_in(ledger)


def _recall(place: Path, setting: str) -> CanaryResult | None:
    try:
        result = TypeAdapter(CanaryResult).validate_json(place.read_bytes())
    except (FileNotFoundError, ValidationError):
        return None
    fresh = datetime.now(UTC) - datetime.fromisoformat(result.at) < _FRESH_FOR
    return replace(result, setting=setting) if fresh else None
