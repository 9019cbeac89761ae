"""The stand-in provider's Amazon Bedrock. It checks no signature."""

import json
import struct
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import replace
from typing import Any
from zlib import crc32

from bidbench.gateway.providers.bedrock import Bedrock
from bidbench.replay.api import ParsedRequest
from bidbench.simulator.dialect import Stream
from bidbench.simulator.dialects.anthropic import AnthropicDialect
from bidbench.simulator.script import Reply

_STRING_HEADER = 7
# Two lengths and their checksum before a message, and a checksum after it.
_ENVELOPE_BYTES = 16


class BedrockDialect(AnthropicDialect):
    protocol = Bedrock()
    content_type = "application/vnd.amazon.eventstream"
    root = "/model/"

    def stream(self, reply: Reply, asked: ParsedRequest) -> Stream:
        served = replace(reply, model=reply.model or self.protocol.plain_name(asked.model or ""))
        error = exception("modelStreamErrorException", "The stream failed.")
        return replace(super().stream(served, asked), error=error)

    def error_body(self, reply: Reply) -> Any:
        return {"message": reply.text or f"Status {reply.status}."}

    def frame(self, kind: str, **fields: Any) -> bytes:
        return chunk(json.dumps({"type": kind, **fields}).encode())


def chunk(frame: bytes) -> bytes:
    headers = {":message-type": "event", ":event-type": "chunk"}
    return message(headers, {"bytes": b64encode(frame).decode()})


def exception(kind: str, text: str) -> bytes:
    return message({":message-type": "exception", ":exception-type": kind}, {"message": text})


def message(headers: Mapping[str, str], payload: object) -> bytes:
    """botocore reads event streams, but does not write them."""
    head = b"".join(
        struct.pack("B", len(name))
        + name.encode()
        + struct.pack(">BH", _STRING_HEADER, len(value))
        + value.encode()
        for name, value in {**headers, ":content-type": "application/json"}.items()
    )
    body = json.dumps(payload).encode()
    lengths = struct.pack(">II", _ENVELOPE_BYTES + len(head) + len(body), len(head))
    return _checked(_checked(lengths) + head + body)


def _checked(data: bytes) -> bytes:
    return data + struct.pack(">I", crc32(data))


DIALECT = BedrockDialect
