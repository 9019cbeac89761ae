"""Amazon Bedrock's InvokeModelWithResponseStream: the Messages API in AWS's envelope."""

import json
import re
from base64 import b64decode
from collections.abc import AsyncGenerator, AsyncIterator, Mapping, Sequence
from contextlib import aclosing
from dataclasses import replace
from typing import Any, Self
from urllib.parse import unquote

from bidbench.gateway.endpoint import Endpoint, endpoint_with_secret, read_variable
from bidbench.gateway.providers import aws
from bidbench.gateway.providers.anthropic import Anthropic
from bidbench.replay.api import FailureKind, ParsedRequest
from bidbench.shapes import MalformedError, field, parse
from bidbench.suite.config import Subject

BEARER_VARIABLE = "AWS_BEARER_TOKEN_BEDROCK"

_REGION = re.compile(r"[a-z]+(-[a-z]+)+-\d+")
_INVOKE = re.compile(r"/model/(.+)/invoke-with-response-stream")


class Bedrock(Anthropic):
    name = "bedrock"
    title = "Bedrock's InvokeModelWithResponseStream"
    address_variables = ("ANTHROPIC_BEDROCK_BASE_URL", "AWS_ENDPOINT_URL_BEDROCK_RUNTIME")
    credential_variables = (BEARER_VARIABLE,)
    secret_prefixes = ("AWS_",)
    # Its quotas run by the minute, apart from one by the day.
    usual_reset_s = 60.0

    def __init__(self, model: str = "", region: str = "") -> None:
        """If `model` is a plain name, the CLI chooses the id, and any id of that model will do."""
        self._model = model
        self._region = region

    @classmethod
    def for_subject(cls, subject: Subject) -> Self:
        if not _REGION.fullmatch(region := subject.region or ""):
            raise ValueError('region: name the AWS region, as in region = "us-east-1".')
        return cls(subject.model, region)

    def require_libraries(self) -> None:
        aws.require_library()

    def default_url(self, subject: Subject) -> str:
        return f"https://bedrock-runtime.{subject.region}.amazonaws.com"

    def endpoint(
        self, subject: Subject, url: str, usual: str | None, agent_variables: Sequence[str]
    ) -> Endpoint:
        if read_variable(BEARER_VARIABLE):
            return endpoint_with_secret(subject, url, self.credential_variables)
        aws.require_credentials()
        return Endpoint(url, "AWS's credential chain", "")

    async def signature(self, endpoint: Endpoint, url: str, body: bytes) -> Mapping[str, str]:
        if endpoint.secret:
            return {}
        signature = await aws.sign(self._region, url, body)
        endpoint.carried.update(signature.secrets)
        return signature.headers

    def is_inference(self, path: str) -> bool:
        return _INVOKE.fullmatch(path.partition("?")[0]) is not None

    def read_request(self, path: str, body: Any) -> ParsedRequest:
        if (found := _INVOKE.match(path)) is None:
            raise MalformedError("the path names no model")
        model = unquote(found[1])
        if re.fullmatch(re.escape(self._model) + r"(-\d{8})?", self.plain_name(model)):
            model = self._model
        return replace(super().read_request(path, body), model=model, streamed=True)

    def failure_kind(self, status: int, body: str) -> FailureKind | None:
        return "quota" if "per day" in body else super().failure_kind(status, body)

    def base_of(self, url: str) -> str:
        return url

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
        return b64decode(field(parse(payload), "bytes", str)).decode(errors="replace")
    except ValueError:
        raise MalformedError("a chunk of the event stream holds no frame") from None


def _error_frame(headers: Mapping[str, Any], payload: bytes) -> str:
    kind = headers.get(":exception-type") or headers.get(":error-code")
    said = payload.decode(errors="replace") or headers.get(":error-message")
    return json.dumps({"type": "error", "error": {"type": str(kind), "message": str(said)}})


PROVIDER = Bedrock
