"""Amazon Bedrock's InvokeModelWithResponseStream: the Messages API in AWS's envelope."""

import json
import re
from base64 import b64decode
from collections.abc import AsyncGenerator, AsyncIterator, Mapping
from contextlib import aclosing
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

from bidbench.gateway import aws
from bidbench.gateway.anthropic import Anthropic
from bidbench.gateway.protocol import MALFORMED, Asked
from bidbench.suite.config import Subject

BEARER_VARIABLE = "AWS_BEARER_TOKEN_BEDROCK"
REGION = re.compile(r"[a-z]+(-[a-z]+)+-\d+")

_INVOKE = re.compile(r"/model/(.+)/invoke-with-response-stream")
_MODEL_ID = re.compile(r"(?:arn:.*/)?(?:[a-z-]+\.)?anthropic\.(.+?)(?:-v\d+(?::\w+)*)?")
# Bedrock names no time to come back. Its quotas run by the minute, apart from one by the day.
_QUOTA_PERIOD_S = 60.0


def plain_name(model_id: str) -> str:
    """The name that a response gives: no region, maker or revision."""
    return found[1] if (found := _MODEL_ID.fullmatch(model_id)) else model_id


class Bedrock(Anthropic):
    name = "bedrock"

    def __init__(self, model: str = "") -> None:
        """If `model` is a plain name, the CLI chooses the id, and any id of that model will do."""
        self._model = model

    def default_url(self, subject: Subject) -> str:
        return f"https://bedrock-runtime.{subject.region}.amazonaws.com"

    def is_inference(self, path: str) -> bool:
        return _INVOKE.fullmatch(path.partition("?")[0]) is not None

    def read_request(self, path: str, body: Any) -> Asked:
        if (found := _INVOKE.match(path)) is None:
            raise ValueError("the path names no model")
        model = unquote(found[1])
        if re.fullmatch(re.escape(self._model) + r"(-\d{8})?", plain_name(model)):
            model = self._model
        return replace(super().read_request(path, body), model=model, streamed=True)

    def reset_s(self, headers: Mapping[str, str], body: str) -> float | None:
        if (asked := super().reset_s(headers, body)) is not None:
            return asked
        return None if "per day" in body else _QUOTA_PERIOD_S

    async def frames(self, chunks: AsyncIterator[bytes], max_bytes: int) -> AsyncGenerator[str]:
        """Frames of the Messages API, so that the evidence can be read without botocore."""
        async with aclosing(aws.messages(chunks)) as messages:
            async for headers, payload in messages:
                if headers.get(":message-type") != "event":
                    yield _error_frame(headers, payload)
                elif headers.get(":event-type") == "chunk":
                    yield _unwrapped(payload)


def _unwrapped(payload: bytes) -> str:
    try:
        return b64decode(json.loads(payload)["bytes"]).decode(errors="replace")
    except MALFORMED:
        raise ValueError("a chunk of the event stream holds no frame") from None


def _error_frame(headers: Mapping[str, Any], payload: bytes) -> str:
    kind = headers.get(":exception-type") or headers.get(":error-code")
    said = payload.decode(errors="replace") or headers.get(":error-message")
    return json.dumps({"type": "error", "error": {"type": str(kind), "message": str(said)}})
