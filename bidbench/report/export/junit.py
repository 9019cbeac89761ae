"""JUnit XML: a test suite for each setting, and a test for each attempt."""

from collections.abc import Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from bidbench.ledger.folder import RunFolder
from bidbench.report.export.flat import failed_checks
from bidbench.stats.rows import Row, rows_of
from bidbench.text import printable

# The attempt got a fair chance and failed. Any other cause is an error of the run.
_FAILURES = ("wrong_answer", "model", "budget")
_NOT_XML = {0xFFFE: r"\ufffe", 0xFFFF: r"\uffff"}


def junit_lines(run: RunFolder) -> Iterator[str]:
    mark = " (simulated)" if run.manifest.simulated else ""
    root = Element("testsuites", name=f"bidbench{mark}")
    suites = {}
    for setting in run.manifest.config.settings:
        suites[setting.name] = suite = SubElement(root, "testsuite", name=setting.name + mark)
        properties = SubElement(suite, "properties")
        for name, value in {
            "agent": f"{setting.agent} {setting.version}",
            "model": setting.model,
            "effort": setting.effort,
            "simulated": str(run.manifest.simulated).lower(),
        }.items():
            SubElement(properties, "property", name=name, value=value)
    for row in sorted(rows_of(run), key=lambda row: (row.case, row.repeat)):
        suites[row.setting].append(_test(row, f"{row.setting}.{row.workflow}{mark}"))
    for group in [root, *suites.values()]:
        _add_totals(group)
    ElementTree.indent(root)
    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield printable(ElementTree.tostring(root, "unicode")).translate(_NOT_XML) + "\n"


def _test(row: Row, classname: str) -> Element:
    test = Element("testcase", classname=classname, name=f"{row.case} #{row.repeat}")
    if row.elapsed_s is not None:
        test.set("time", f"{row.elapsed_s:.3f}")
    if row.model_judged:
        SubElement(SubElement(test, "properties"), "property", name="model-judged", value="true")
    if row.accepted is None:
        waiting = "not graded" if row.outcome else "running" if row.running else "never started"
        SubElement(test, "skipped", message=waiting)
    elif not row.accepted:
        lines = failed_checks(row) or [f"{row.outcome}: {row.detail}"]
        kind = str(row.cause if row.outcome == "completed" else row.outcome)
        tag = "failure" if row.cause in _FAILURES else "error"
        SubElement(test, tag, type=kind, message=lines[0]).text = "\n".join(lines)
    return test


def _add_totals(group: Element) -> None:
    tags = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
    for name, tag in tags.items():
        group.set(name, str(sum(1 for _ in group.iter(tag))))
    group.set("time", f"{sum(float(t.get('time', 0)) for t in group.iter('testcase')):.3f}")
