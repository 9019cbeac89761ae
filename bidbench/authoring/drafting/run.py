"""`init`, from the user's files to a draft."""

import re
import shlex
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

import anyio

from bidbench.authoring.drafting.asking import Drafter
from bidbench.authoring.drafting.calls import call_question
from bidbench.authoring.drafting.layout import Sketch, SuiteFiles
from bidbench.authoring.drafting.openapi import draft_api
from bidbench.authoring.drafting.policy import Input, policy_question, uncovered
from bidbench.authoring.write import new_folder
from bidbench.controller.machine import open_machine
from bidbench.controller.plan import Choices, choose_config
from bidbench.controller.resolve import install_all, live_endpoints, resolve, scripted_endpoints
from bidbench.errors import BidbenchError, InputError
from bidbench.files import read_text
from bidbench.isolation import choose_backend
from bidbench.simulator.drafter import plain_drafter
from bidbench.simulator.server import serve
from bidbench.suite.documents.sources import MAX_SOURCE_LENGTH
from bidbench.text import utf16_length

Say = Callable[[str], None]


@dataclass(frozen=True)
class Sources:
    openapi: Path
    policy: Path | None = None
    transcripts: Sequence[Path] = ()


@dataclass
class _Progress:
    failures: list[BidbenchError] = field(default_factory=list)
    # The files that hold paid answers.
    kept: set[Path] = field(default_factory=set)


def init(sources: Sources, out: Path, choices: Choices, simulated: bool, say: Say) -> None:
    if sources.transcripts and not sources.policy:
        raise InputError("--transcript: a case's goals follow the policy, so give --policy too.")
    api = draft_api(sources.openapi)
    policy = _read(sources.policy) if sources.policy else None
    transcripts = list({t.text: t for t in map(_read, sources.transcripts)}.values())
    sketch = Sketch(api.world, dict(api.notes), policy, transcripts, simulated and bool(policy))
    progress = _Progress()
    with new_folder(out):
        if policy:
            anyio.run(_ask_model, sketch, policy, choices, progress, say)
        if progress.failures and not sketch.author:
            raise _parting(progress, "Nothing was written.")
        for name, text in SuiteFiles(sketch):
            (out / name).parent.mkdir(parents=True, exist_ok=True)
            (out / name).write_text(text, encoding="utf-8", newline="")
    say(_summary(sketch, out))
    if progress.failures:
        raise _parting(progress, f"The rest is in {out}, so give another --out to try again.")
    for file in progress.kept:
        file.unlink(missing_ok=True)


def _read(path: Path) -> Input:
    text = unicodedata.normalize("NFC", re.sub(r"\r\n?", "\n", read_text(path)))
    if not text.strip():
        raise InputError(f"{path}: it is empty.")
    if text.startswith(("PK\x03\x04", "%PDF-")) or "\0" in text:
        raise InputError(f"{path}: not text. Save it as plain text or Markdown.")
    if utf16_length(text) > MAX_SOURCE_LENGTH:
        raise InputError(f"{path}: longer than the limit of {MAX_SOURCE_LENGTH:,} characters.")
    # A model would quote a no-break space as a plain one.
    return Input(path, text.replace("\xa0", " "))


async def _ask_model(
    sketch: Sketch, policy: Input, choices: Choices, progress: _Progress, say: Say
) -> None:
    config = choose_config(choices)
    setting = config.settings[0]
    config = config.model_copy(update={"settings": (setting,), "caller": None, "judge": None})
    endpoints = live_endpoints(config, sketch.simulated)
    backend = choose_backend(config.sandbox)
    installs = install_all([setting], say)
    author = f"{setting.model}, effort {setting.effort}"
    say(f"Drafting with {'a simulated drafter' if sketch.simulated else author}.")
    async with AsyncExitStack() as stack:
        if sketch.simulated:
            url = await stack.enter_async_context(serve(plain_drafter))
            endpoints = scripted_endpoints(config, url, {})
        resolved = replace(resolve(config, installs, endpoints)[setting.name], was_probed=False)
        drafter = Drafter(await stack.enter_async_context(open_machine(backend)), resolved, say)
        progress.kept = drafter.kept
        try:
            await _draft_rules(drafter, sketch, policy)
            sketch.author = author
            await _draft_calls(drafter, sketch, config.workers, progress)
        except BidbenchError as error:
            progress.failures.append(error)
        finally:
            say(drafter.cost())


async def _draft_rules(drafter: Drafter, sketch: Sketch, policy: Input) -> None:
    sketch.rules, faults = await drafter.ask(policy_question(policy, sketch.world))
    sketch.notes["review the invariants"] = (
        "Each quote is in the policy and each query compiles. Check that each rule means what "
        "its quote says."
    )
    if faults:
        sketch.notes["rules left out"] = f"These failed their checks: {' '.join(faults)}"
    if missed := uncovered(policy.text, sketch.rules):
        sketch.notes["policy not covered"] = f"No rule quotes these: {' | '.join(missed)}"


async def _draft_calls(drafter: Drafter, sketch: Sketch, workers: int, progress: _Progress) -> None:
    limiter = anyio.Semaphore(workers)

    async def draft(number: int, transcript: Input) -> None:
        async with limiter:
            question = call_question(transcript, sketch.policy_text, sketch.world, sketch.rules)
            try:
                sketch.calls[number], _ = await drafter.ask(question)
            except BidbenchError as error:
                progress.failures.append(error)

    async with anyio.create_task_group() as group:
        for number, transcript in enumerate(sketch.transcripts):
            group.start_soon(draft, number, transcript)


def _summary(sketch: Sketch, out: Path) -> str:
    counts = {
        "tables": len(sketch.world.tables),
        "tools": len(sketch.world.tools),
        "invariants": len(sketch.rules.invariants),
        "soft rules": len(sketch.rules.soft_rules),
        "cases drafted": len(sketch.calls),
        "open notes": len(sketch.notes) + max(len(sketch.calls), 1),
    }
    return "\n".join(
        [
            f"{'Simulated draft' if sketch.simulated else 'Draft'} written to {out}",
            *(f"  {noun:<14}{number:>5,}" for noun, number in counts.items()),
            f"To see what is left to do: bidbench lint {shlex.quote(str(out))}",
        ]
    )


def _parting(progress: _Progress, state: str) -> BidbenchError:
    lines = [*map(str, progress.failures), state]
    if progress.kept:
        folder = min(progress.kept).parent
        lines.append(f"The paid answers are kept in {folder}, and the next try starts from them.")
    return type(progress.failures[0])("\n".join(lines))
