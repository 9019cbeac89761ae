"""What the controller and a supervisor say to each other."""

from typing import NamedTuple


class Ruleset(NamedTuple):
    """Landlock rules. The numbers, apart from the port, are the kernel's bit masks."""

    handled_files: int
    handled_network: int
    scopes: int
    paths: dict[str, int]
    port: int


class ConfinedCommand(NamedTuple):
    """A policy as rendered by a backend."""

    argv: list[str]
    seccomp: bytes = b""
    ruleset: Ruleset | None = None
    is_bubblewrap: bool = False
    # These are for bubblewrap. The limits are by the numbers of `resource`.
    limits: dict[int, int] | None = None
    has_own_network: bool = True
    # Kept off its command line, which `ps` in the sandbox would show.
    unlisted_options: list[str] | None = None


class SupervisorReport(NamedTuple):
    """In order: the home's path, the started program's id, its exit code, and `CLEANED_UP`."""

    text: str = ""
    is_failure: bool = False

    def encode(self) -> bytes:
        return b"%d%s\n" % (self.is_failure, self.text.encode("unicode_escape"))

    @classmethod
    def decode(cls, line: bytes) -> "SupervisorReport":
        return cls(line[1:].decode("unicode_escape"), line.startswith(b"1"))


CLEANED_UP = SupervisorReport("cleaned up")
