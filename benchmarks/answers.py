"""How often the answer finder can't read a real model's message.

    python benchmarks/answers.py ZeroEval/result_dirs/{crux,gsm,math-l5}/MODEL.json ...

The files are those of https://github.com/WildEval/ZeroEval, whose prompts ask for one JSON object
with the key "answer". A message that never writes that key holds no answer to read.
"""

import json
import re
import sys
from collections import Counter, defaultdict
from pathlib import Path

from bidbench.grading.answer import Fit, read_answer

COLUMNS = ("has no answer", "can't be read", "is withdrawn")


def shape(value):
    return Fit.WHOLE if "answer" in map(str.lower, value) else Fit.NONE


def result(message):
    found = read_answer(message, shape)
    if found.answer and shape(found.answer):
        return "is withdrawn" if found.fault else "read"
    return "can't be read" if re.search(r"""["']answer["']\s*:""", message) else "has no answer"


def main(files):
    counts = defaultdict(Counter)
    for file in map(Path, files):
        counts[file.stem].update(result(row["output"][0]) for row in json.loads(file.read_bytes()))
    counts["all"] = sum(counts.values(), Counter())
    print(f"{'model':32}{'messages':>10}", *(f"{name:>16}" for name in COLUMNS))
    for model, count in counts.items():
        shares = (f"{count[name]:>8} {count[name] / count.total():7.2%}" for name in COLUMNS)
        print(f"{model:32}{count.total():>10,}", *shares)


if __name__ == "__main__":
    main(sys.argv[1:])
