"""Failures that a user sees as one message and an exit code."""


class BidbenchError(Exception):
    """Its text says what is wrong, in which file and field, and what to do next."""

    exit_code = 2


class InputError(BidbenchError):
    """Bad input or set-up."""


class CheckFailedError(BidbenchError):
    """A canary, audit, lint or gate found a fault."""

    exit_code = 1


class StoppedError(BidbenchError):
    """A run stopped early and can be resumed."""

    exit_code = 3


def first_error(error: BaseException) -> BaseException:
    """Task groups wrap what they raise, once for each level."""
    return first_error(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error
