"""The rules of progress payments, applied to one contract. Money is in cents."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from ._app import FloatEdgeError, exceeds, percent_of
from ._pay_orders import Orders
from ._pay_records import Contract, Delivery, Estimate, Item, Order, Rules

FREEZE_PERCENT = 50
INCENTIVE_PERCENT_AFTER_REJECTION = 40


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
        self.orders = Orders(rules, [])
        self.days_allowed = self.mobilization = self.traffic = self.retainage = self.paid = 0
        self.carried_small_sum = False

    def close(self, estimate: Estimate) -> dict[str, int]:
        self.estimates.append(estimate)
        self.orders = Orders(
            self.rules, [o for o in self.contract["orders"] if o["estimate"] <= estimate["number"]]
        )
        for account in self.accounts:
            self._post(account, estimate)
        final = estimate["final"]
        work = sum(self._work(a) + (self._underrun(a) if final else 0) for a in self.accounts)
        self.days_allowed = self._days_granted() + self._days_earned(work)
        quality = sum(map(self._quality, self.accounts))
        fuel = sum(map(self._fuel, self.accounts))
        stored = 0 if final else sum(map(self._stored, self.accounts))
        self.mobilization = self.contract["mobilization"] if final else self._mobilization(work)
        self.traffic = self.contract["traffic"] if final else self._traffic(estimate)
        withheld = self._withheld()
        self.retainage = 0 if final else self._retainage(work, withheld)
        earned = {
            "work": work,
            "quality": quality,
            "fuel": fuel,
            "stored": stored,
            "mobilization": self.mobilization,
            "traffic": self.traffic,
            "incentive": self._incentive() if final else 0,
        }
        damages = self._damages(estimate["days_charged"])
        kept = {"withheld": withheld, "retainage": self.retainage, "damages": damages}
        due = sum(earned.values()) - sum(kept.values()) - self.paid
        payment = due if final else self._payment(due)
        self.paid += payment
        return {"number": estimate["number"], **earned, **kept, "payment": payment}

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
        return [order for order in self.orders.in_effect if order["item"] == item["id"]]

    def _authorized(self, item: Item) -> int:
        return item["quantity"] + sum(order["added_quantity"] for order in self._orders_for(item))

    def _plan(self, item: Item) -> int:
        return self._authorized(item) if self.rules.plan_follows_orders else item["quantity"]

    def _is_major(self, item: Item) -> bool:
        return exceeds(item["quantity"] * item["price"], self.rules.major_percent, self.original)

    def _accepted(self, account: Account) -> list[Layer]:
        return [layer for layer in account.placed if layer.factor >= self.rules.least_factor]

    def _in_place(self, account: Account) -> int:
        return sum(layer.quantity for layer in self._accepted(account))

    def _priced(self, account: Account) -> Iterator[Priced]:
        item, rules = account.item, self.rules
        room = self._plan(item) * rules.overrun_percent // 100
        for layer in self._accepted(account):
            order = self.orders.governing(item, layer.estimate["number"])
            price = (order and order["price"]) or item["price"]
            dearer = price > item["price"] and rules.dearer_orders_are_discounted
            reducible = self._is_major(item) and (order is None or dearer)
            yield Priced(layer, order, price, max(0, layer.quantity - room) * reducible)
            room = max(0, room - layer.quantity)

    def _value(self, units: Priced) -> int:
        layer, _, price, reduced = units
        return layer.quantity * price - reduced * price * self.rules.discount_percent // 100

    def _work(self, account: Account) -> int:
        return sum(map(self._value, self._priced(account)))

    def _doubled(self, account: Account) -> set[int]:
        """The estimates whose units have any deduction doubled."""
        rules = self.rules
        if self.let < rules.doubling_from or self._yields_to("SP-9", supplement_applies=True):
            return set()
        layers = account.placed if rules.doubling_follows_rejections else self._accepted(account)
        groups = [each for each in layers if each.quantity or not rules.doubling_skips_empty_groups]
        return {b.estimate["number"] for a, b in pairwise(groups) if max(a.factor, b.factor) < 100}

    def _yields_to(self, provision: str, *, supplement_applies: bool) -> bool:
        """Whether the contract has the provision, and no mandatory supplement overrides it."""
        mandatory = self.contract["federal"] and self.rules.mandatory_supplement_prevails
        return provision in self.contract["provisions"] and not (supplement_applies and mandatory)

    def _quality(self, account: Account) -> int:
        rules, total, doubled = self.rules, 0, self._doubled(account)
        for layer, _, price, reduced in self._priced(account):
            units = layer.quantity * (2 if layer.estimate["number"] in doubled else 1)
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

    def _days_granted(self) -> int:
        return self.contract["days"] + sum(order["days"] for order in self.orders.in_effect)

    def _days_earned(self, work: int) -> int:
        days, rules = self.contract["days"], self.rules
        earned, rest = divmod(days * max(0, work - self.bid_work), self.bid_work)
        if earned and not rest:
            raise FloatEdgeError
        granted = sum(
            order["days"] for order in self.orders.in_effect if order["added_quantity"] > 0
        )
        return max(0, earned - granted * rules.earned_time_is_offset) * rules.overruns_earn_time

    def _index(self, month: str) -> int:
        published = self.contract["fuel_index"]
        return published[max(known for known in published if known <= month)]

    def _band_percent(self) -> int:
        rules = self.rules
        amended = self.let >= rules.band_from
        if self._yields_to("SP-4", supplement_applies=amended):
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

    def _traffic(self, estimate: Estimate) -> int:
        share = Fraction(min(estimate["days_charged"], self.days_allowed), self.days_allowed)
        traffic = percent_of(self.contract["traffic"], 100 * share)
        busy = any(layer.estimate is estimate for a in self.accounts for layer in a.placed)
        return (
            traffic
            if busy or not self.rules.idle_estimates_hold_traffic
            else min(traffic, self.traffic)
        )

    def _withheld(self) -> int:
        if not self.contract["federal"] and "SP-9" not in self.contract["provisions"]:
            return 0
        final = self.estimates[-1]["final"]
        overdue = {each["number"] for each in (self.estimates if final else self.estimates[:-1])}
        overdue -= {number for each in self.estimates for number in each["payrolls"]}
        units = (each for account in self.accounts for each in self._priced(account))
        value = sum(self._value(each) for each in units if each.layer.estimate["number"] in overdue)
        return percent_of(
            value, self.rules.final_withheld_percent if final else self.rules.withheld_percent
        )

    def _incentive(self) -> int:
        rules, opened = self.rules, self.contract["opened_day"]
        target = self._days_granted() if rules.incentive_omits_earned_time else self.days_allowed
        early_days = 0 if opened is None else max(0, target - opened)
        cap = percent_of(self.original, rules.incentive_cap_percent)
        incentive = min(early_days * self._daily_rate(), cap)
        rejected = any(
            sum(layer.quantity for layer in a.placed) > self._in_place(a) for a in self.accounts
        )
        cut = rejected and rules.rejections_cut_incentive
        return percent_of(incentive, INCENTIVE_PERCENT_AFTER_REJECTION) if cut else incentive

    def _retainage(self, work: int, withheld: int) -> int:
        rules = self.rules
        behind = [estimate["behind"] for estimate in self.estimates[-2:]]
        released = self.contract["federal"] and self.let >= rules.release_from
        if released and "SP-7" not in self.contract["provisions"] and behind != [True, True]:
            return 0
        earned = work + self.mobilization * rules.mobilization_is_retained
        earned -= withheld * rules.withholding_is_not_retained
        cap = percent_of(self.original, rules.retainage_cap_percent)
        usual = min(percent_of(earned, rules.retainage_percent), cap)
        frozen = rules.retainage_freezes and self._has_reached(work, FREEZE_PERCENT)
        return min(usual, self.retainage) if frozen and not behind[-1] else usual

    def _daily_rate(self) -> int:
        large = self.original > self.rules.large_contract_cents
        return self.rules.large_damages_cents if large else self.rules.small_damages_cents

    def _damages(self, days_charged: int) -> int:
        rules, allowed, opened = self.rules, self.days_allowed, self.contract["opened_day"]
        rate = self._daily_rate()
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
