"""What every hard case has in common: its labels, its documents and its reference solution."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from bidbench.authoring.draft import Draft, solution_beside

from .._common import wrap

_WORKFLOWS = {
    "app": "apps",
    "doc": "documents",
    "know": "knowledge",
    "tab": "analysis",
    "take": "takeoffs",
}


def hard_case(
    module_file: str, level: int, prompt: str, files: Mapping[str, str], **fields: Any
) -> Draft:
    """`files` are the sources by file name. Prose is filled, and CSV is left as it is."""
    name = Path(module_file).stem
    fields.setdefault("solution", script(module_file))
    return Draft(
        id=name.replace("_", "-"),
        workflow=_WORKFLOWS[name.split("_")[0]],
        tier=f"level-{level}",
        prompt=" ".join(prompt.split()),
        sources={
            Path(file).stem: (file, text if file.endswith(".csv") else _filled(text))
            for file, text in files.items()
        },
        **fields,
    )


def script(module_file: str) -> str:
    return shared_script("_rows.js") + solution_beside(module_file)


def shared_script(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def _filled(text: str) -> str:
    return "\n\n".join(wrap(" ".join(block.split())) for block in text.strip().split("\n\n")) + "\n"
