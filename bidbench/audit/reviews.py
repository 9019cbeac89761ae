"""Each review of --stop-early must have dropped just what its frozen rule drops."""

from bidbench.audit.findings import Findings
from bidbench.ledger.folder import LEDGER, MANIFEST, RunFolder
from bidbench.ledger.manifest import StopRule
from bidbench.ledger.records import Reviewed
from bidbench.stats.rows import rows_of
from bidbench.stats.stopping import beaten_in, rule_for
from bidbench.text import some


def check_reviews(run: RunFolder, found: Findings) -> None:
    """For a run that is otherwise intact."""
    if (rule := run.manifest.stop_early) is None:
        return
    first = run.before_line(1).manifest
    if rule != rule_for(len(first.cases) * first.config.repeats, len(first.config.settings)):
        found.fault(MANIFEST, "stop_early: not the rule for a run of this size")
        return
    for number, record in enumerate(run.records, 1):
        if isinstance(record, Reviewed):
            _check_review(run, rule, number, record, found)


def _check_review(
    run: RunFolder, rule: StopRule, number: int, record: Reviewed, found: Findings
) -> None:
    then = run.before_line(number)
    rows, settings = rows_of(then), then.schedule.contending
    if not then.grades or then.grades.verdicts.keys() != then.finished.keys():
        found.fault(LEDGER, f"line {number}: a review of a round that was not graded")
    elif (ruled := beaten_in(rule, settings, rows)) != record.dropped:
        said = (some(sorted(dropped)) or "nothing" for dropped in (record.dropped, ruled))
        found.fault(LEDGER, "line {}: it drops {}, but the rule drops {}".format(number, *said))
    elif record.dropped and run.grades:
        then.grades = run.grades
        if spared := record.dropped.keys() - beaten_in(rule, settings, rows_of(then)).keys():
            found.notes.append(
                f"By the latest grades, round {then.schedule.reviews + 1} would not have dropped "
                f"{some(sorted(spared))}."
            )
