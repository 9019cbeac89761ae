"""A case's sources, to read and to calculate with."""

from collections.abc import Iterator
from contextlib import contextmanager

from bidbench.environments.base import Environment, OpenEnvironment
from bidbench.environments.sources import javascript, read_source
from bidbench.isolation.js import Engine
from bidbench.ledger.transcript import Ran, Transcript
from bidbench.suite.case import Case
from bidbench.suite.prompts import ToolSpec


class SourcesEnvironment(Environment):
    name = "sources"

    def applies(self, case: Case) -> bool:
        return case.workspace is None

    def tools(self, case: Case) -> list[ToolSpec]:
        return [read_source.SPEC, javascript.SPEC]

    @contextmanager
    def open(self, case: Case, engine: Engine) -> Iterator[OpenEnvironment]:
        reading = read_source.read_source(case.sources)
        yield OpenEnvironment([reading, javascript.javascript(engine, case.sources)])

    def forgeries(self, case: Case, transcript: Transcript) -> Iterator[str]:
        for step in (step for step in transcript.steps if isinstance(step, Ran)):
            if step.call.name == read_source.SPEC.name and _misread(case, step):
                yield f"read_source did not give the frozen source for {step.call.arguments!r:.80}"


def _misread(case: Case, step: Ran) -> bool:
    arguments = step.call.arguments or {}
    id = arguments.get("id")
    source = case.sources.get(id) if isinstance(id, str) else None
    if step.is_error:
        # A CLI may itself refuse an argument of its own, which the step no longer shows.
        return source is not None and len(arguments) == 1 and step.detail.get("run_by") != "cli"
    return step.text != source


ENVIRONMENT = SourcesEnvironment
