"""Showing where a TOML or JSON file has a slip, and how to mend the usual ones."""

import json
import re

BACKSLASH_CURE = "A backslash begins an escape. In a path write / instead, and elsewhere \\\\."
_SHOWN = 60
_TOML_PLACE = re.compile(r" \(at (?:line (\d+), column (\d+)|end of document)\)")
# A message may end up in a CI log.
_CREDENTIAL = re.compile(r"token|secret|password|api.?key|authorization", re.I)
# Stands in a line where the parser gave up.
_AT = "\0"
_STRING = r'"(?:[^"\\]|\\.)*"'

# Each is a pattern for the line, with _AT in it, and a cure. The first that matches is given.
_CURES = (
    (
        rf"{_AT}[\u201c\u201d\u2018\u2019]"
        rf"|^(?:[^\"]|{_STRING})*\"[^\"]*[\u201c\u201d][^\"]*(?:$|\"{_AT})",
        'Type straight quotation marks, ", in place of the curly ones.',
    ),
    (
        rf"\\[^\"\\]{{0,9}}{_AT}[^\"]|{_AT}\\|\\.{_AT}|\w\\\"[\s,}}]*{_AT}?$",
        BACKSLASH_CURE,
    ),
    (
        rf"\d(?:{_AT},|,{_AT})\d{{1,3}}\b|{_AT}[$\u20ac\u00a3]\d|\d{_AT} ?%",
        "Write a number with digits and a point alone, as 1450.50, or put it in quotation marks.",
    ),
    (
        rf"\"\s*{_AT}(?!\s*{_STRING}\s*[:=]).*\"",
        'A quotation mark inside text needs a backslash before it: "12\\" pipe".',
    ),
    (rf"{_AT}(?:True|False|TRUE|FALSE)\b", "Write true and false in lower case."),
    (rf"{_AT}[\u00a0\u200b\u202f]", "Replace the invisible character there with a plain space."),
)
_OWN_CURES = {
    "TOML": (
        (rf"^\s*[\w\"]+\s*{_AT}:", "Write = between a key and its value."),
        (rf"=\s*\"[^\"]*{_AT}$", 'Close the text on its line, or put it between """ and """.'),
        (
            rf"=\s*(?:{_AT}[^\W\d]|\d[\d.]*\s*{_AT}[^\W\d])",
            'Put text in quotation marks: "like this".',
        ),
    ),
    "JSON": (
        (rf"{_AT}'", "JSON takes double quotation marks, not single ones."),
        (rf"{_AT}(?://|/\*|#)", "JSON has no comments. Remove this one."),
        (rf"(?:^|,)\s*{_AT}[}}\]]|{_AT},\s*(?:[}}\]]|$)", "Remove the comma after the last item."),
        (rf"{_AT}None\b", "Write null in place of None."),
        (rf"{_AT}[^\W\d]", 'Put text and keys in quotation marks: "like this".'),
        (rf"{_AT}\"(?:[^\"]*\"\s*:)", "Put a comma after the item before this one."),
    ),
}


def explain(language: str, text: str, error: ValueError) -> str:
    """The parser's complaint, then the line, then the cure if it is a usual slip."""
    if isinstance(error, json.JSONDecodeError):
        complaint, position = error.msg.removesuffix(" at").removesuffix(" starting"), error.pos
    elif place := _TOML_PLACE.search(str(error)):
        complaint, position = str(error)[: place.start()], len(text.rstrip())
        if place[1]:
            above = text.split("\n", int(place[1]) - 1)[:-1]
            position = sum(len(line) + 1 for line in above) + int(place[2]) - 1
    else:
        return f"{error}."
    number = text.count("\n", 0, position) + 1
    before = text[max(0, position - _SHOWN) : position].rpartition("\n")[2]
    after = text[position : position + _SHOWN].partition("\n")[0].rstrip()
    line = f"{before}{after}".strip()
    if _CREDENTIAL.search(line):
        line = re.sub(r"[\w-]{20,}", "...", line)
    cures = (*_CURES, *_OWN_CURES[language])
    cure = next((c for slip, c in cures if re.search(slip, f"{before}{_AT}{after}")), None)
    told = [f"line {number}: {complaint}.", line and f"It reads `{line}`.", cure]
    return " ".join(filter(None, told))
