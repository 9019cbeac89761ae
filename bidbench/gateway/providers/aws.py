"""What bidbench asks of AWS's own library: credentials, signatures and the event stream."""

import struct
from collections.abc import AsyncGenerator, AsyncIterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.util import find_spec
from typing import Any

from anyio import to_thread

from bidbench.errors import InputError
from bidbench.shapes import MalformedError


@dataclass(frozen=True)
class Signature:
    headers: Mapping[str, str] = field(repr=False)
    # What an error's body could give away.
    secrets: tuple[str, ...] = field(repr=False)


def require_library() -> None:
    if find_spec("botocore") is None:
        raise InputError(
            "provider: bedrock needs botocore. Run `pip install botocore`, "
            "or in a clone `make .venv/installed-bedrock`."
        )


def require_credentials() -> None:
    try:
        _current_credentials()
    # Each link of the chain has errors of its own, and not all of them are botocore's.
    except Exception as error:
        raise InputError(
            f"No credential for Amazon Bedrock: {str(error).strip().rstrip('.')}. Set "
            "AWS_BEARER_TOKEN_BEDROCK, AWS_PROFILE, or AWS_ACCESS_KEY_ID and "
            "AWS_SECRET_ACCESS_KEY, or use --simulate, which needs none."
        ) from None


async def sign(region: str, url: str, body: bytes) -> Signature:
    """Raises ConnectionError if the credentials have run out and can't be renewed."""
    # Renewing credentials can run a program or wait for the network.
    return await to_thread.run_sync(_sign, region, url, body, abandon_on_cancel=True)


def _sign(region: str, url: str, body: bytes) -> Signature:
    from botocore.auth import SigV4Auth
    from botocore.awsrequest import AWSRequest

    try:
        credentials = _current_credentials()
    except Exception as error:
        # This is recorded, and the error's own text can hold whatever a program printed.
        why = f"AWS credentials could not be renewed ({type(error).__name__})"
        raise ConnectionError(why) from None
    request = AWSRequest("POST", url, data=body)
    SigV4Auth(credentials, "bedrock", region).add_auth(request)
    secrets = (credentials.access_key, credentials.secret_key, credentials.token)
    return Signature(dict(request.headers), tuple(filter(None, secrets)))


def _current_credentials() -> Any:
    return _credentials().get_frozen_credentials()


@cache
def _credentials() -> Any:
    """One look-up for the process. What it finds renews itself, under a lock of its own."""
    from botocore.session import Session

    if (found := Session().get_credentials()) is None:
        raise LookupError("AWS's credential chain found none")
    return found


async def messages(chunks: AsyncIterator[bytes]) -> AsyncGenerator[tuple[dict[str, Any], bytes]]:
    """The headers and payload of each message. Raises MalformedError if damaged."""
    from botocore.eventstream import EventStreamBuffer, ParserError

    buffer = EventStreamBuffer()
    async for chunk in chunks:
        buffer.add_data(chunk)
        try:
            for message in buffer:
                yield message.headers, message.payload
        except (ParserError, struct.error, LookupError) as error:
            raise MalformedError(f"not an AWS event stream: {error}") from None
