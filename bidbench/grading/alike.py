"""Whether two given answers say the same, under the rules of the expected one."""

from bidbench.grading.pairing import first_unpaired
from bidbench.grading.pattern import ListPattern, ObjectPattern, Pattern, Scalar, pattern_of


def alike(expected: Pattern, one: object, other: object) -> bool:
    """Keys that were not asked for, spelling, and order where it is free make no difference."""
    if one == other or not (expected.differs(one) or expected.differs(other)):
        return True
    if isinstance(expected, ObjectPattern) and isinstance(one, dict) and isinstance(other, dict):
        if not expected.closed:
            ours, theirs = expected.sort_keys(one)[0], expected.sort_keys(other)[0]
            return all(
                alike(field, one[ours[name][0]], other[theirs[name][0]])
                if ours[name] and theirs[name]
                else not (ours[name] or theirs[name])
                for name, field in expected.fields.items()
            )
    elif isinstance(expected, ListPattern) and isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and _lists_alike(expected, one, other)
    elif isinstance(expected, Scalar) and not isinstance(one, dict | list):
        ways = (one, other), (other, one)
        return any(not Scalar(a, expected.name, expected.tolerance).differs(b) for a, b in ways)
    return say_the_same(one, other)


def say_the_same(one: object, other: object) -> bool:
    """Each would be accepted if the other were expected."""
    return not (pattern_of(one).differs(other) or pattern_of(other).differs(one))


def _lists_alike(expected: ListPattern, one: list[object], other: list[object]) -> bool:
    def fits(ours: int, theirs: int) -> bool:
        like = expected.items[min(ours, len(expected.items) - 1)] if expected.items else None
        return alike(like or pattern_of(one[ours]), one[ours], other[theirs])

    if expected.unordered:
        return first_unpaired(len(one), fits, lambda row: (row,)) is None
    return all(fits(n, n) for n in range(len(one)))
