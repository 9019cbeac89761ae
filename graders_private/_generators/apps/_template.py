"""The sources of an Apps case, from its `.txt` file.

`=== name.ext` starts a source. `<<fact>>` is a value, `<<fact:cents>>` a formatted one, and
`<<fact?this|that>>` a choice of words. Paragraphs are filled, unless indented or CSV.
"""

import re
from collections.abc import Callable, Mapping
from fractions import Fraction
from pathlib import Path
from typing import Any

from .._common import long_date, money, wrap

_FORMATS: dict[str, Callable[[Any], str]] = {
    "": str,
    "cents": lambda cents: money(Fraction(cents, 100)),
    "dollars": lambda dollars: money(dollars, 0),
    "hundredths": lambda hundredths: f"{hundredths // 100}.{hundredths % 100:02}",
    "date": long_date,
}


def render(template: Path, facts: Mapping[str, object]) -> dict[str, tuple[str, str]]:
    text = template.read_text(encoding="utf-8")
    text = re.sub(r"<<(\w+):?(\w*)>>", lambda m: _FORMATS[m[2]](facts[m[1]]), text)
    text = re.sub(r"<<(\w+)\?([^|]*)\|([^>]*)>>", lambda m: m[2 if facts[m[1]] else 3], text)
    _, *parts = re.split(r"^=== (.+)\n", text, flags=re.M)
    return {
        Path(name).stem: (name, (body.strip() if name.endswith(".csv") else _filled(body)) + "\n")
        for name, body in zip(parts[::2], parts[1::2], strict=True)
    }


def _filled(body: str) -> str:
    blocks = body.strip("\n").split("\n\n")
    return "\n\n".join(b if b.startswith(" ") else wrap(" ".join(b.split())) for b in blocks)
