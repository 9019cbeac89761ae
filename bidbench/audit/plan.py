"""The manifest must be a whole experiment, and the ledger must follow it."""

from collections import Counter
from itertools import product

from bidbench.audit.findings import Findings
from bidbench.ledger.folder import LEDGER, MANIFEST, RunFolder, case_file, evidence_file
from bidbench.ledger.records import Canary, Created, Finished, Opened, Sealing
from bidbench.text import some


def check_manifest(run: RunFolder, found: Findings) -> None:
    manifest, config = run.manifest, run.manifest.config
    settings = [setting.name for setting in config.settings]
    wanted = set(product(settings, manifest.cases, range(1, config.repeats + 1)))
    listed = Counter(manifest.schedule)
    if wrong := sorted({*(wanted ^ set(listed)), *(e for e, uses in listed.items() if uses > 1)}):
        names = some([f"{case} at {setting}, repeat {n}" for setting, case, n in wrong], 3)
        found.fault(MANIFEST, f"schedule: not each setting, case and repeat once ({names})")
    if not wanted or len(set(settings)) < len(settings):
        found.fault(MANIFEST, "it has no case, no setting, or two settings of one name")
    for field, cases in (("graders", manifest.graders), ("case_files", manifest.case_files)):
        if cases.keys() != manifest.cases.keys():
            found.fault(MANIFEST, f"{field}: not those of its cases")
    builds = {(build.agent, build.version) for build in manifest.builds}
    for setting in config.all_settings:
        if (setting.agent, setting.version) not in builds:
            found.fault(MANIFEST, f"builds: none for the setting {setting.name}")
    for case_id in manifest.case_files:
        with found.reading():
            if fault := _case_fault(run, case_id):
                found.fault(case_file(case_id), fault)


def _case_fault(run: RunFolder, case_id: str) -> str | None:
    case, prompts = run.read_case(case_id), run.prompts(case_id)
    if case.id != case_id or case.digest != run.manifest.cases.get(case_id):
        return "it holds another case"
    if case.prompt not in prompts.task or (case.instructions or "") not in prompts.system:
        return "its prompts are not those of its case"
    return None


def check_records(run: RunFolder, found: Findings) -> None:
    """Each scheduled attempt starts at most once, and finishes at most once after that."""
    files: set[str] = set()
    for number, record in enumerate(run.records, 1):
        fault = run.out_of_order.get(number) or _out_of_place(run, record, number)
        if isinstance(record, Sealing):
            if record.file in files:
                fault = fault or f"{record.file} is sealed a second time"
            files.add(record.file)
        if fault:
            found.fault(LEDGER, f"line {number}: {fault}")
    if run.started and not run.of_kind(Opened):
        found.fault(LEDGER, "attempts ran, but no record says in which sandbox")
    _check_distinct(run, found)


def _out_of_place(run: RunFolder, record: object, number: int) -> str | None:
    simulated = run.manifest.simulated
    match record:
        case Created() if number > 1 or record.file != MANIFEST:
            return "the manifest is replaced"
        case Opened() if not (simulated or record.endpoints):
            return "it names no provider, but the manifest says that the run is not simulated"
        case Canary(live=True) if simulated:
            return "a live canary, in a simulated run"
        case Finished() if record.file != evidence_file(record.attempt):
            return f"attempt {record.attempt} is given the evidence in {record.file}"
    return None


def _check_distinct(run: RunFolder, found: Findings) -> None:
    """Two real responses never share every id and timing."""
    first: dict[str, str] = {}
    for record in run.finished.values():
        if record.summary.responses and first.setdefault(record.sha256, record.file) != record.file:
            found.fault(record.file, f"a copy of {first[record.sha256]}")
