"""Calls a case's check.py, inside its sandbox. It can import only the standard library."""

import json
import os
import random
import resource
import sys
from types import ModuleType, SimpleNamespace
from typing import Any

MEMORY_BYTES = 1 << 30
FILE_BYTES = 64 << 20


def _outcome(code: str, attempt: dict[str, Any]) -> dict[str, object]:
    try:
        # It comes decoded, since an import would refuse a file that Windows saved as UTF-16.
        module = sys.modules["check"] = ModuleType("check")
        module.__file__ = "check.py"
        exec(compile(code, "check.py", "exec"), vars(module))
        value = module.check(SimpleNamespace(**attempt))
        if isinstance(value, bool | int | float) and 0 <= value <= 1:
            return {"score": float(value)}
        return {"returned": type(value).__name__, "said": repr(value)[:200]}
    except BaseException as error:
        line, step = 0, error.__traceback__
        while step:
            if step.tb_frame.f_globals.get("__name__") == "check":
                line = step.tb_lineno
            step = step.tb_next
        return {"raised": type(error).__name__, "line": line, "said": str(error)[:200]}


def _main() -> None:
    code, attempt = json.loads(sys.stdin.buffer.readline())
    # Whatever check.py prints must not be taken for its result.
    result, nowhere = os.dup(1), os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)
    resource.setrlimit(resource.RLIMIT_FSIZE, (FILE_BYTES, FILE_BYTES))
    # macOS refuses this limit.
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    os.chdir("case")
    random.seed(0)
    os.write(result, json.dumps(_outcome(code, attempt)).encode() + b"\n")


if __name__ == "__main__":
    _main()
