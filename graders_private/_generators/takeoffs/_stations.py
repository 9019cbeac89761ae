"""Highway stationing."""

from decimal import Decimal


def station(feet: Decimal | int) -> str:
    """Like "12+04" for whole feet, and "12+04.50" for a decimal."""
    hundreds, rest = divmod(feet, 100)
    return f"{hundreds}+{rest:02}" if isinstance(feet, int) else f"{hundreds}+{rest:05.2f}"


def equation(back_ft: Decimal | int, ahead_ft: Decimal | int) -> str:
    return f"Sta. {station(back_ft)} BK = Sta. {station(ahead_ft)} AH"


def offset(feet: int) -> str:
    """Like "22 LT": left of the baseline is negative."""
    return f"{abs(feet)} {'LT' if feet < 0 else 'RT'}"
