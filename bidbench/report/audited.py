"""Runs with their figures and a fresh audit. Evidence that fails the audit gives no figures."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path

from bidbench.audit import Audit, audit_folder
from bidbench.audit.present import as_text, drift_notice
from bidbench.errors import CheckFailedError, InputError
from bidbench.grading.salts import Digests, find_salt, salt_id
from bidbench.grading.store import differences, plain_digests
from bidbench.hints import for_readers, with_folders
from bidbench.ledger.folder import RunFolder
from bidbench.ledger.schedule import Slot
from bidbench.replay.result import Replay
from bidbench.report.notices import SIMULATED, attempt_notices, caveats
from bidbench.report.opening import Opening, opening_of
from bidbench.report.set_ups import changed_set_ups
from bidbench.stats.figures import Completion, Figures, completion_of, figures_of
from bidbench.stats.pairs import Contender
from bidbench.stats.recommendation import MARGIN, Recommendation, recommend
from bidbench.stats.rows import Row, rows_of
from bidbench.text import some

Visit = Callable[[RunFolder, Slot, Replay], None]
AUDIT_MEANS = (
    "The audit works out each figure again from what the run recorded. Publishable means that the "
    "run is also real, finished and self-tested. A note is no fault."
)


@dataclass(frozen=True)
class Audited:
    name: str
    # As the commands that we suggest spell it.
    path: Path
    folder: RunFolder
    suite: Path
    audit: Audit
    rows: list[Row]
    progress: Completion
    settings: list[Figures]

    @property
    def simulated(self) -> bool:
        return self.folder.manifest.simulated

    @property
    def verdict(self) -> str:
        if self.audit.only_graders_changed:
            return "Audit failed: the evidence is intact, but the suite's graders have changed"
        if not self.audit.verdicts_checked:
            return "Unaudited: the evidence is intact, but the graders were not found"
        return f"Audit passed, {'and' if self.audit.publishable else 'but not'} publishable"

    @property
    def remarks(self) -> tuple[str, ...]:
        audit = self.audit
        drift = (f"Drift: {line}" for line in audit.drift)
        lines = *audit.faults, *audit.missing, *drift, *(f"Note: {n}" for n in audit.notes)
        said = tuple(with_folders(line, [self.path]) for line in lines)
        # They go into pages that are published.
        if not self.suite.is_absolute():
            return said
        return tuple(line.replace(str(self.suite), self.suite.name) for line in said)

    def version_of(self, case: str) -> tuple[str, str]:
        """Equal for runs that had the same case and the same graders."""
        suite, digests = _graders(self.folder, case, self.suite)
        return self.folder.manifest.cases[case], repr(
            plain_digests(suite, case, digests) or digests
        )

    def rows_of(self, setting: Figures) -> list[Row]:
        return [row for row in self.rows if row.setting == setting.name]

    def contender(self, setting: Figures) -> Contender:
        return Contender(setting, self.rows_of(setting), self.name)


def open_runs(paths: Sequence[Path]) -> list[RunFolder]:
    runs = [RunFolder(path) for path in paths]
    heads = [run.chain.head for run in runs]
    for number, run in enumerate(runs):
        if (first := heads.index(run.chain.head)) < number:
            raise InputError(f"{run.path}: the same run as {runs[first].path}. Give each once.")
    return runs


def audit_all(
    runs: Sequence[RunFolder], suite: Path | None = None, visit: Visit | None = None
) -> list[Audited]:
    names = _names(runs)
    mixed = len({run.manifest.simulated for run in runs}) > 1
    audited = []
    for name, run in zip(names, runs, strict=True):
        found = suite or run.suite
        audit = audit_folder(run, found, partial(visit, run) if visit else None)
        # An edit to the suite's graders fails the audit, but leaves the run's own figures sound.
        if not (audit.intact or audit.only_graders_changed):
            raise CheckFailedError(f"{run.path}: no figures are shown. {as_text(audit)}")
        mark = " (simulated)" if mixed and run.manifest.simulated else ""
        rows, suffix = rows_of(run), f" in run {name}{mark}" if runs[1:] else ""
        settings = figures_of(run, rows, suffix)
        progress = completion_of(rows)
        audited.append(Audited(name, run.path, run, found, audit, rows, progress, settings))
    return audited


def all_settings(runs: Sequence[Audited]) -> list[Figures]:
    return [setting for run in runs for setting in run.settings]


def mismatch(
    old: RunFolder, new: RunFolder, shared_only: bool = False, suite: Path | None = None
) -> str | None:
    """Why the figures of two runs can't be set against each other."""
    if old.manifest.simulated != new.manifest.simulated:
        return "one is simulated and the other is real"
    ours, theirs = old.manifest.cases, new.manifest.cases
    shared = sorted(ours.keys() & theirs.keys())
    if not shared:
        return "they are of different suites, with no case in common"
    if changed := [case for case in shared if ours[case] != theirs[case]]:
        return f"they are of different suites, as these cases differ: {some(changed)}"
    if changed := [case for case in shared if _graders_differ(old, new, case, suite)]:
        return f"they are of different suites, as the graders differ for {some(changed)}"
    if old.grades and new.grades and old.grades.grader_version != new.grades.grader_version:
        return "they were graded by different versions of bidbench, which `bidbench grade` mends"
    if len({(j.model, j.effort) for run in (old, new) if (j := run.manifest.config.judge)}) > 1:
        return "their rubrics were judged by different models or efforts"
    if not shared_only and (alone := sorted(ours.keys() ^ theirs.keys())):
        return f"they are of different suites or selections, as only one has {some(alone)}"
    return None


def _graders_differ(old: RunFolder, new: RunFolder, case: str, suite: Path | None) -> bool:
    return bool(differences(case, _graders(old, case, suite), _graders(new, case, suite)))


def _graders(run: RunFolder, case: str, suite: Path | None) -> tuple[Path, Digests]:
    return suite or run.suite, (run.grades or run.manifest).graders.get(case, {})


def _graders_unproven(runs: Sequence[Audited]) -> bool:
    """Whether only the names of the graders' files could be compared."""
    graders = [
        (case, *_graders(run.folder, case, run.suite))
        for run in runs
        for case in run.folder.manifest.cases
    ]
    return len({salt_id(digests) for _, _, digests in graders}) > 1 and any(
        not (find_salt(suite, digests) and plain_digests(suite, case, digests))
        for case, suite, digests in graders
    )


def first_mismatch(runs: Sequence[Audited]) -> str | None:
    suite = runs[0].suite if len({run.suite for run in runs}) == 1 else None
    found = ((run, mismatch(runs[0].folder, run.folder, suite=suite)) for run in runs[1:])
    return next((f"{runs[0].name} and {run.name}: {why}" for run, why in found if why), None)


def unequal_terms(runs: Sequence[Audited]) -> list[str]:
    """Runs may differ in these on purpose, but a reader must know."""
    configs = [run.folder.manifest.config for run in runs]
    budgets = {(config.budgets, config.workspace_budgets) for config in configs}
    tiers = {(s.model, s.prices.tiers) for c in configs for s in c.settings if s.prices}
    changed = changed_set_ups([s for config in configs for s in config.settings])
    found = {
        f"The runs gave {some(changed)} different instructions or profiles.": bool(changed),
        "The runs had different budgets.": len(budgets) > 1,
        "One model was given two sets of prices.": len(tiers) > len({model for model, _ in tiers}),
        "The runs' graders were compared by file name only, as a salt or a suite is not at hand.": (
            len(runs) > 1 and _graders_unproven(runs)
        ),
    }
    return [sentence for sentence, holds in found.items() if holds]


def notices(runs: Sequence[Audited]) -> list[str]:
    """What a reader must know before any figure."""
    if all(run.simulated for run in runs):
        found = [SIMULATED]
    else:
        found = [f"{run.name}: {SIMULATED}" for run in runs if run.simulated]
    for run in runs:
        own = attempt_notices(run.folder, run.rows, run.path)
        if run.audit.drift:
            own.append(with_folders(drift_notice(run.audit), [run.path]))
        found += (f"{run.name}: {notice}" if len(runs) > 1 else notice for notice in own)
    return [*found, *caveats(all_settings(runs))]


def published(runs: Sequence[Audited]) -> list[Audited]:
    return [replace(run, path=for_readers(run.path)) for run in runs]


def opening_of_runs(found: Recommendation | None, runs: Sequence[Audited]) -> Opening | None:
    """It may advise more repeats of the two settings that it names."""
    named = {found.setting.label, found.runner_up.label} if found and found.setting else set()
    paths = [run.path for run in runs if any(s.label in named for s in run.settings)]
    return opening_of(found, all_settings(runs), paths)


def report_notices(runs: Sequence[Audited]) -> list[str]:
    why = first_mismatch(runs)
    return [*notices(runs), *([f"Not comparable. {why}."] if why else []), *unequal_terms(runs)]


def verdict_lines(runs: Sequence[Audited]) -> list[str]:
    lines = ["", AUDIT_MEANS]
    for run in runs:
        lines += [f"Run {run.name}: {run.verdict}.", *(f"  - {remark}" for remark in run.remarks)]
    return lines


def recommendation(runs: Sequence[Audited], margin: float = MARGIN) -> Recommendation | None:
    """Only settings of one suite are ranked."""
    contenders = [run.contender(s) for run in runs for s in run.settings]
    return None if first_mismatch(runs) else recommend(contenders, margin)


def as_json(runs: Sequence[Audited], health: dict[str, object], margin: float = MARGIN) -> str:
    found = recommendation(runs, margin)
    figures = {
        "recommended": found.setting.name if found and found.setting else None,
        "recommendation": _recommendation_facts(found) if found else None,
        "simulated": any(run.simulated for run in runs),
        "comparable": first_mismatch(runs) is None,
        "unequal_terms": unequal_terms(runs),
        "settings": [{"run": run.name} | asdict(s) for run in runs for s in run.settings],
        "suite_health": health,
        "runs": [run_facts(run) for run in runs],
    }
    return json.dumps(figures, indent=2, allow_nan=False)


def _recommendation_facts(found: Recommendation) -> dict[str, object]:
    """With each setting as its label, which also says which run it is of."""
    labels = {name: s.label for name, s in vars(found).items() if isinstance(s, Figures)}
    return asdict(found) | labels


def run_facts(run: Audited) -> dict[str, object]:
    return {
        "name": run.name,
        "simulated": run.simulated,
        "model_judged": any(row.model_judged for row in run.rows),
        "complete": run.progress.complete,
        "progress": asdict(run.progress),
        "audit": run.audit.model_dump(),
    }


def _names(runs: Sequence[RunFolder]) -> list[str]:
    """Folder names, with as many of their parents as tell them apart."""
    paths = [run.path.resolve().parts for run in runs]
    depth = 1
    while len({parts[-depth:] for parts in paths}) < len(set(paths)):
        depth += 1
    return ["/".join(parts[-depth:]) for parts in paths]
