"""The rules of progress payments, and the records that they apply to. Money is in cents."""

from dataclasses import dataclass
from datetime import date
from typing import TypedDict


@dataclass(frozen=True)
class Rules:
    major_percent: int
    overrun_percent: int
    discount_percent: int
    underrun_percent: int
    allowance_percent: int
    least_factor: int
    band_percent: int
    stored_percent: int
    least_lot_cents: int
    shelf_estimates: int
    # Progress, then the percentages of the item and of the contract that may be paid.
    mobilization_steps: tuple[tuple[int, int, int], ...]
    retainage_percent: int
    retainage_cap_percent: int
    large_contract_cents: int
    small_damages_cents: int
    large_damages_cents: int
    reduced_damages_percent: int
    least_payment_cents: int
    withheld_percent: int
    final_withheld_percent: int
    incentive_cap_percent: int
    corrections_take_newest: bool
    fuel_pays_excess_only: bool
    mobilization_is_retained: bool
    plan_follows_orders: bool
    # The supplements, in order of their dates, and the special provisions.
    band_from: date
    new_band_percent: int
    release_from: date
    stored_from: date
    new_stored_percent: int
    doubling_from: date
    provision_band_percent: int
    refund_cents: int
    # Always so. They are fields so that a test is sure to depend on each.
    dearer_orders_are_discounted: bool = True
    overruns_earn_time: bool = True
    earned_time_is_offset: bool = True
    bonuses_wait: bool = True
    late_work_has_no_bonus: bool = True
    reduced_units_have_no_bonus: bool = True
    late_work_has_capped_index: bool = True
    fabricated_lots_keep: bool = True
    mobilization_never_falls: bool = True
    retainage_freezes: bool = True
    second_small_sum_is_paid: bool = True
    mandatory_supplement_prevails: bool = True
    rescinded_prices_linger: bool = True
    retroactive_rescission_is_total: bool = True
    rescinded_orders_revive: bool = True
    withholding_is_not_retained: bool = True
    idle_estimates_hold_traffic: bool = True
    incentive_omits_earned_time: bool = True
    rejections_cut_incentive: bool = True
    doubling_skips_empty_groups: bool = True
    doubling_follows_rejections: bool = True


class Item(TypedDict):
    id: str
    quantity: int
    price: int
    gallons: int
    fabricated: bool


class Order(TypedDict):
    number: int
    estimate: int
    days: int
    item: str | None
    added_quantity: int
    price: int | None
    retroactive: bool
    rescinds: int | None


class Entry(TypedDict):
    item: str
    quantity: int


class Delivery(TypedDict):
    ticket: int
    item: str
    quantity: int
    invoice_price: int


class Test(TypedDict):
    item: str
    placed_on: int
    factor: int


class Estimate(TypedDict):
    number: int
    month: str
    days_charged: int
    behind: bool
    final: bool
    work: list[Entry]
    deliveries: list[Delivery]
    tests: list[Test]
    payrolls: list[int]


class Contract(TypedDict):
    let: str
    federal: bool
    provisions: list[str]
    days: int
    opened_day: int | None
    mobilization: int
    traffic: int
    fuel_index: dict[str, int]
    items: list[Item]
    orders: list[Order]
    estimates: list[Estimate]
