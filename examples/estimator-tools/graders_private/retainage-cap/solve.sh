cat > estimator/pay.py <<'END'
"""Progress payments."""

from decimal import Decimal

from estimator.money import cents

RETAINAGE = Decimal("0.05")
# Of the contract's amount.
MOST_RETAINED = Decimal("0.025")


def payments(contract_amount, earnings):
    """What is paid on each estimate, from what was earned in its period."""
    cap = cents(contract_amount * MOST_RETAINED)
    paid, to_date, held = [], 0, 0
    for earned in earnings:
        to_date += earned
        before, held = held, min(cents(to_date * RETAINAGE), cap)
        paid.append(earned - (held - before))
    return paid
END
