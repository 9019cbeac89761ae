"""Which change orders are in effect on an estimate, and which sets the price of a unit."""

from ._pay_records import Item, Order, Rules


class Orders:
    def __init__(self, rules: Rules, approved: list[Order]) -> None:
        self._rules = rules
        self._newest_first = sorted(approved, key=lambda order: -order["number"])
        self._rescinded_by: dict[int | None, Order] = {}
        self.in_effect: list[Order] = []
        for order in self._newest_first:
            stands = order["number"] not in self._rescinded_by
            if stands:
                self.in_effect.append(order)
            if stands or not rules.rescinded_orders_revive:
                self._rescinded_by[order["rescinds"]] = order

    def governing(self, item: Item, placed_on: int) -> Order | None:
        priced = (o for o in self._newest_first if o["item"] == item["id"] and o["price"])
        return next((order for order in priced if self._reaches(order, placed_on)), None)

    def _reaches(self, order: Order, placed_on: int) -> bool:
        if rescission := self._rescinded_by.get(order["number"]):
            total = rescission["retroactive"] and self._rules.retroactive_rescission_is_total
            if (
                total
                or placed_on >= rescission["estimate"]
                or not self._rules.rescinded_prices_linger
            ):
                return False
        return order["retroactive"] or order["estimate"] <= placed_on
