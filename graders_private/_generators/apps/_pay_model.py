"""The rules of progress payments, applied to one contract. Money is in cents."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import NamedTuple

from ._app import FloatEdgeError, exceeds, percent_of
from ._pay_records import Contract, Delivery, Estimate, Item, Order, Rules

FREEZE_PERCENT = 50


@dataclass
class Layer:
    """What is left of the units that one estimate placed, or that one delivery brought."""

    estimate: Estimate
    quantity: int
    invoice_price: int = 0
    eligible: bool = True
    factor: int = 100


class Priced(NamedTuple):
    layer: Layer
    order: Order | None
    price: int
    reduced_units: int


@dataclass
class Account:
    item: Item
    placed: list[Layer] = field(default_factory=list)
    lots: list[Layer] = field(default_factory=list)


def pay_estimates(rules: Rules, contract: Contract) -> list[dict[str, int]]:
    ledger = _Ledger(rules, contract)
    return [ledger.close(e) for e in sorted(contract["estimates"], key=lambda e: e["number"])]


def _take(layers: list[Layer], quantity: int) -> None:
    for layer in layers:
        taken = min(layer.quantity, quantity)
        layer.quantity -= taken
        quantity -= taken


class _Ledger:
    def __init__(self, rules: Rules, contract: Contract) -> None:
        self.rules, self.contract = rules, contract
        self.let = date.fromisoformat(contract["let"])
        self.accounts = [Account(item) for item in contract["items"]]
        self.bid_work = sum(item["quantity"] * item["price"] for item in contract["items"])
        self.original = self.bid_work + contract["mobilization"]
        self.base_index = self._index(str(self.let.replace(day=1) - timedelta(days=1))[:7])
        self.estimates: list[Estimate] = []
        self.orders: list[Order] = []
        self.days_allowed = self.mobilization = self.retainage = self.paid = 0
        self.carried_small_sum = False

    def close(self, estimate: Estimate) -> dict[str, int]:
        self.estimates.append(estimate)
        approved = (o for o in self.contract["orders"] if o["estimate"] <= estimate["number"])
        self.orders = sorted(approved, key=lambda order: order["number"])
        for account in self.accounts:
            self._post(account, estimate)
        final = estimate["final"]
        work = sum(self._work(a) + (self._underrun(a) if final else 0) for a in self.accounts)
        self.days_allowed = self._days_allowed(work)
        quality = sum(map(self._quality, self.accounts))
        fuel = sum(map(self._fuel, self.accounts))
        stored = 0 if final else sum(map(self._stored, self.accounts))
        self.mobilization = self.contract["mobilization"] if final else self._mobilization(work)
        self.retainage = 0 if final else self._retainage(work)
        damages = self._damages(estimate["days_charged"])
        due = (
            work
            + quality
            + fuel
            + stored
            + self.mobilization
            - self.retainage
            - damages
            - self.paid
        )
        payment = due if final else self._payment(due)
        self.paid += payment
        return {
            "number": estimate["number"],
            "work": work,
            "quality": quality,
            "fuel": fuel,
            "stored": stored,
            "mobilization": self.mobilization,
            "retainage": self.retainage,
            "damages": damages,
            "payment": payment,
        }

    def _post(self, account: Account, estimate: Estimate) -> None:
        id = account.item["id"]
        deliveries = sorted(estimate["deliveries"], key=lambda delivery: delivery["ticket"])
        account.lots += [self._lot(estimate, d) for d in deliveries if d["item"] == id]
        net = sum(entry["quantity"] for entry in estimate["work"] if entry["item"] == id)
        if net > 0:
            account.placed.append(Layer(estimate, net))
            _take(account.lots, net)
        else:
            _take(account.placed[:: -1 if self.rules.corrections_take_newest else 1], -net)
        factors = {t["placed_on"]: t["factor"] for t in estimate["tests"] if t["item"] == id}
        for layer in account.placed:
            layer.factor = factors.get(layer.estimate["number"], layer.factor)

    def _lot(self, estimate: Estimate, delivery: Delivery) -> Layer:
        quantity, price = delivery["quantity"], delivery["invoice_price"]
        return Layer(estimate, quantity, price, quantity * price >= self.rules.least_lot_cents)

    def _orders_for(self, item: Item) -> list[Order]:
        return [order for order in self.orders if order["item"] == item["id"]]

    def _authorized(self, item: Item) -> int:
        return item["quantity"] + sum(order["added_quantity"] for order in self._orders_for(item))

    def _plan(self, item: Item) -> int:
        return self._authorized(item) if self.rules.plan_follows_orders else item["quantity"]

    def _is_major(self, item: Item) -> bool:
        return exceeds(item["quantity"] * item["price"], self.rules.major_percent, self.original)

    def _repricing(self, item: Item, layer: Layer) -> Order | None:
        reaching = [
            order
            for order in self._orders_for(item)
            if order["price"]
            and (order["retroactive"] or order["estimate"] <= layer.estimate["number"])
        ]
        return reaching[-1] if reaching else None

    def _accepted(self, account: Account) -> list[Layer]:
        return [layer for layer in account.placed if layer.factor >= self.rules.least_factor]

    def _in_place(self, account: Account) -> int:
        return sum(layer.quantity for layer in self._accepted(account))

    def _priced(self, account: Account) -> Iterator[Priced]:
        item, rules = account.item, self.rules
        room = self._plan(item) * rules.overrun_percent // 100
        for layer in self._accepted(account):
            order = self._repricing(item, layer)
            price = (order and order["price"]) or item["price"]
            dearer = price > item["price"] and rules.dearer_orders_are_discounted
            reducible = self._is_major(item) and (order is None or dearer)
            yield Priced(layer, order, price, max(0, layer.quantity - room) * reducible)
            room = max(0, room - layer.quantity)

    def _work(self, account: Account) -> int:
        return sum(
            layer.quantity * price - reduced * price * self.rules.discount_percent // 100
            for layer, _, price, reduced in self._priced(account)
        )

    def _quality(self, account: Account) -> int:
        rules, total = self.rules, 0
        for layer, _, price, reduced in self._priced(account):
            units = layer.quantity
            if layer.factor > 100:
                units -= reduced * rules.reduced_units_have_no_bonus
                units *= not (self._is_late(layer.estimate) and rules.late_work_has_no_bonus)
            total += units * price * (layer.factor - 100) // 100
        return min(0, total) if rules.bonuses_wait and not self.estimates[-1]["final"] else total

    def _underrun(self, account: Account) -> int:
        item = account.item
        if not self._is_major(item) or any(order["price"] for order in self._orders_for(item)):
            return 0
        shortfall = self._plan(item) * self.rules.underrun_percent // 100 - self._in_place(account)
        return max(0, shortfall) * percent_of(item["price"], self.rules.allowance_percent)

    def _days_allowed(self, work: int) -> int:
        days, rules = self.contract["days"], self.rules
        earned, rest = divmod(days * max(0, work - self.bid_work), self.bid_work)
        if earned and not rest:
            raise FloatEdgeError
        granted = sum(order["days"] for order in self.orders if order["added_quantity"] > 0)
        earned = max(0, earned - granted * rules.earned_time_is_offset) * rules.overruns_earn_time
        return days + earned + sum(order["days"] for order in self.orders)

    def _index(self, month: str) -> int:
        published = self.contract["fuel_index"]
        return published[max(known for known in published if known <= month)]

    def _band_percent(self) -> int:
        rules = self.rules
        amended = self.let >= rules.band_from
        mandatory = amended and self.contract["federal"] and rules.mandatory_supplement_prevails
        if "SP-4" in self.contract["provisions"] and not mandatory:
            return rules.provision_band_percent
        return rules.new_band_percent if amended else rules.band_percent

    def _cents_per_gallon(self, placed_on: Estimate) -> int:
        index = self._index(placed_on["month"])
        if self._is_late(placed_on) and self.rules.late_work_has_capped_index:
            timely = [estimate for estimate in self.estimates if not self._is_late(estimate)]
            index = min(index, self._index(timely[-1]["month"]) if timely else self.base_index)
        change, band = index - self.base_index, percent_of(self.base_index, self._band_percent())
        if abs(change) <= band:
            return 0
        return change - (band if change > 0 else -band) * self.rules.fuel_pays_excess_only

    def _fuel(self, account: Account) -> int:
        return sum(
            layer.quantity * account.item["gallons"] * self._cents_per_gallon(layer.estimate)
            for layer, order, _, _ in self._priced(account)
            if order is None or order["retroactive"]
        )

    def _stored(self, account: Account) -> int:
        item, rules = account.item, self.rules
        amended = self.let >= rules.stored_from and not self.contract["federal"]
        limit = percent_of(
            item["price"], rules.new_stored_percent if amended else rules.stored_percent
        )
        keeps = (
            item["fabricated"]
            and rules.fabricated_lots_keep
            and not (amended and self._is_late(self.estimates[-1]))
        )
        room, total = max(0, self._authorized(item) - self._in_place(account)), 0
        for lot in account.lots:
            age = self.estimates[-1]["number"] - lot.estimate["number"]
            if lot.eligible and (keeps or age <= rules.shelf_estimates):
                quantity = min(room, lot.quantity)
                room -= quantity
                total += quantity * min(lot.invoice_price, limit)
        return total

    def _is_late(self, estimate: Estimate) -> bool:
        return estimate["days_charged"] > self.days_allowed

    def _has_reached(self, work: int, percent: int) -> bool:
        return exceeds(work, percent, self.bid_work)

    def _mobilization(self, work: int) -> int:
        earned = [
            min(
                percent_of(self.contract["mobilization"], of_item),
                percent_of(self.original, of_all),
            )
            for progress, of_item, of_all in self.rules.mobilization_steps
            if self._has_reached(work, progress)
        ]
        return max([self.mobilization * self.rules.mobilization_never_falls, *earned])

    def _retainage(self, work: int) -> int:
        rules = self.rules
        behind = [estimate["behind"] for estimate in self.estimates[-2:]]
        released = self.contract["federal"] and self.let >= rules.release_from
        if released and "SP-7" not in self.contract["provisions"] and behind != [True, True]:
            return 0
        earned = work + self.mobilization * rules.mobilization_is_retained
        cap = percent_of(self.original, rules.retainage_cap_percent)
        usual = min(percent_of(earned, rules.retainage_percent), cap)
        frozen = rules.retainage_freezes and self._has_reached(work, FREEZE_PERCENT)
        return min(usual, self.retainage) if frozen and not behind[-1] else usual

    def _damages(self, days_charged: int) -> int:
        rules, allowed, opened = self.rules, self.days_allowed, self.contract["opened_day"]
        large = self.original > rules.large_contract_cents
        rate = rules.large_damages_cents if large else rules.small_damages_cents
        reduced = percent_of(rate, rules.reduced_damages_percent)
        late_days = range(allowed + 1, days_charged + 1)
        return sum(reduced if opened is not None and day > opened else rate for day in late_days)

    def _payment(self, due: int) -> int:
        small = 0 < due < self.rules.least_payment_cents
        overdue = self.carried_small_sum and self.rules.second_small_sum_is_paid
        self.carried_small_sum = small and not overdue
        if due < 0:
            refunded = "SP-7" in self.contract["provisions"] and -due > self.rules.refund_cents
            return due if refunded else 0
        return 0 if self.carried_small_sum else due
