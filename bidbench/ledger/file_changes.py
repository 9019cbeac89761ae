"""What an agent changed in a workspace, as the evidence holds it."""

from base64 import b64decode
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, TypeAdapter, ValidationError

from bidbench.ledger.transcript import Transcript
from bidbench.model import Frozen
from bidbench.shapes import MalformedError

WORKSPACE = "workspace"


def _inside(path: str) -> str:
    if "\0" in path or {"", ".", ".."} & set(path.split("/")):
        raise ValueError("not a path within the workspace")
    return path


class FileChange(Frozen):
    path: Annotated[str, AfterValidator(_inside)]
    # `left_out` is a file that was not kept: too large, or with a name that is not UTF-8.
    kind: Literal["file", "folder", "link", "deleted", "left_out"]
    # The workspace had something of this name.
    existed: bool = False
    # A file's content if it is UTF-8, or a link's target.
    text: str | None = None
    base64: str | None = None
    # What the file held before, if that was text of a size to show.
    before: str | None = None
    mode: Annotated[int, Field(ge=0, le=0o777)] = 0o644
    # Build tools go by it.
    modified_s: Annotated[float, Field(ge=0, le=1 << 33)] = 0

    @property
    def content(self) -> bytes:
        return b64decode(self.base64 or "") if self.text is None else self.text.encode()


def as_left(changes: list[FileChange]) -> list[dict[str, object]]:
    return [change.model_dump(exclude_defaults=True) for change in changes]


def file_changes(transcript: Transcript) -> list[FileChange] | None:
    """None if the attempt had no workspace, or ended before it was looked at."""
    if (left := transcript.left.get(WORKSPACE)) is None:
        return None
    try:
        return TypeAdapter(list[FileChange]).validate_python(left)
    except ValidationError:
        raise MalformedError("the changes to its workspace can't be read") from None
