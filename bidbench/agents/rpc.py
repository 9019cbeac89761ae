"""A console for a CLI that serves JSON-RPC, one message a line."""

import json
from abc import abstractmethod
from typing import Any

from bidbench.agents.base import Console, Notice
from bidbench.shapes import MalformedError, parse


class RpcConsole(Console):
    """One request is open at a time, so its method serves as its id."""

    # A CLI with its own tools may ask its user a question. It is then told that nobody is there.
    may_ask = False

    @abstractmethod
    def answered(self, method: str, result: Any) -> Notice | bytes | None: ...

    def told(self, method: str, params: Any) -> Notice | None:
        return None

    def notice(self, line: bytes) -> Notice | bytes | None:
        try:
            match parse(line):
                case {"id": id, "method": _} if self.may_ask:
                    return _line(id=id, error={"code": -32601, "message": "Nobody can answer."})
                case {"id": _, "method": method}:
                    return Notice("error", f"it asked for {method!s:.100}, and nobody can answer")
                case {"id": str(method), "result": result}:
                    return self.answered(method, result)
                case {"id": _, "error": error}:
                    return Notice("error", f"{json.dumps(error):.300}")
                case {"method": str(method), "params": params}:
                    return self.told(method, params)
        except MalformedError:
            pass
        return None


def request(method: str, **params: object) -> bytes:
    return _line(id=method, method=method, params=params)


def notification(method: str) -> bytes:
    return _line(method=method)


def _line(**fields: object) -> bytes:
    return json.dumps({"jsonrpc": "2.0", **fields}).encode() + b"\n"
