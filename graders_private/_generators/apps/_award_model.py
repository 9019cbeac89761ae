"""The rules of award, applied to one letting. Amounts are whole dollars."""

from dataclasses import dataclass, replace
from datetime import date
from typing import TypedDict

from ._app import percent_of


@dataclass(frozen=True)
class Rules:
    notice_days: int
    cap_percent: int
    bond_percent: int
    bond_ceiling: int
    least_days_percent: int
    overrun_percent: int
    preference_percent: int
    preference_ceiling: int
    stretch_percent: int
    withdrawal_revives: bool
    zero_is_a_price: bool
    partial_option_is_fatal: bool
    bond_is_before_cut: bool
    gap_waiver_is_state_only: bool
    overrun_needs_two: bool
    resident_must_match: bool
    # The bulletins, in order of their dates.
    figures_from: date
    cap_from: date
    new_cap_percent: int
    goals_end: date
    new_preference_percent: int
    rescinded_from: date
    new_cap_stays_federal: bool
    # Always so. They are fields so that a test is sure to depend on each.
    late_addenda_can_stand: bool = True
    spent_addenda_are_waived: bool = True
    wage_addenda_are_strict: bool = True
    extensions_fill_blanks: bool = True
    gap_waiver_applies: bool = True
    waiver_loses_preference: bool = True
    stretching_is_a_waiver: bool = True


class Item(TypedDict):
    id: str
    group: str
    quantity: int


class Addendum(TypedDict):
    number: int
    issued: str
    quantities: dict[str, int]
    rescinds: int | None
    wages: bool


class Price(TypedDict):
    words: int | None
    figures: int | None
    extension: int | None


class Bid(TypedDict):
    bidder: str
    received: int
    withdrawn: bool
    acknowledged: list[int]
    resident: bool
    days: int
    bond: int
    dbe: int
    good_faith: bool
    capacity: int
    mobilization: int
    prices: dict[str, Price]


class Letting(TypedDict):
    opening: str
    federal: bool
    budget: int
    max_days: int
    daily_cost: int
    dbe_percent: int
    items: list[Item]
    addenda: list[Addendum]
    bids: list[Bid]


@dataclass(frozen=True)
class Offer:
    """A bid after its own review."""

    bid: Bid
    # The base amount, then the amount with each further add alternate that it can compete for.
    amounts: tuple[int, ...] = ()
    bond_shortfall: int = 0
    fault: str | None = None
    waived: bool = False


class Tabulation:
    def __init__(self, rules: Rules, letting: Letting) -> None:
        self.letting = letting
        self.opening = date.fromisoformat(letting["opening"])
        self.rules = rules
        self.bids = self._governing_bids()
        self.addenda = self._addenda_in_force()
        self.quantities = {item["id"]: item["quantity"] for item in letting["items"]}
        for addendum in self.addenda:
            self.quantities |= addendum["quantities"]
        self.groups: dict[str, list[str]] = {}
        for item in letting["items"]:
            if self.quantities[item["id"]]:
                self.groups.setdefault(item["group"], []).append(item["id"])
        self.alternates = sorted(group for group in self.groups if group.startswith("add"))

    def recommend(self) -> dict[str, object]:
        offers = self._judge_bonds([self._review(bid) for bid in self.bids])
        level, contenders = self._contenders([offer for offer in offers if not offer.fault])
        ranking = sorted(
            contenders, key=lambda o: (self._evaluated(o, level), o.bid["days"], o.bid["received"])
        )
        return {
            "rejected": {offer.bid["bidder"]: offer.fault for offer in offers if offer.fault},
            "ranking": [[o.bid["bidder"], self._evaluated(o, level)] for o in ranking],
            "award": self._award(ranking, level) if ranking else None,
        }

    def _governing_bids(self) -> list[Bid]:
        latest = {}
        for bid in sorted(self.letting["bids"], key=lambda bid: bid["received"]):
            if bid["received"] <= 0 and not (bid["withdrawn"] and self.rules.withdrawal_revives):
                latest[bid["bidder"]] = bid
        return [bid for bid in latest.values() if not bid["withdrawn"]]

    def _addenda_in_force(self) -> list[Addendum]:
        in_force: list[Addendum] = []
        for addendum in sorted(self.letting["addenda"], key=lambda a: -a["number"]):
            number = addendum["number"]
            notice = (self.opening - date.fromisoformat(addendum["issued"])).days
            known_to_all = all(number in bid["acknowledged"] for bid in self.bids)
            stands = notice >= self.rules.notice_days or (
                known_to_all and self.rules.late_addenda_can_stand
            )
            if stands and all(later["rescinds"] != number for later in in_force):
                in_force.insert(0, addendum)
        return in_force

    def _is_minor(self, addendum: Addendum) -> bool:
        later = (a for a in self.addenda if a["number"] > addendum["number"])
        reset = {id for a in later for id in a["quantities"] if self.rules.spent_addenda_are_waived}
        wages = addendum["wages"] and self.letting["federal"] and self.rules.wage_addenda_are_strict
        return addendum["quantities"].keys() <= reset and not addendum["rescinds"] and not wages

    def _unit_price(self, price: Price | None, quantity: int) -> int | None:
        if price is None:
            return None
        words, figures, extension = price["words"], price["figures"], price["extension"]
        chosen = figures if words is None else words
        if figures is not None and figures * quantity == extension:
            chosen = figures if self.opening >= self.rules.figures_from else chosen
        if chosen is None and extension is not None and self.rules.extensions_fill_blanks:
            chosen = None if extension % quantity else extension // quantity
        return chosen if chosen or self.rules.zero_is_a_price else None

    def _extensions(self, bid: Bid, group: str) -> list[int | None]:
        quantities = [(id, self.quantities[id]) for id in self.groups.get(group, ())]
        prices = [(self._unit_price(bid["prices"].get(id), q), q) for id, q in quantities]
        return [None if price is None else price * quantity for price, quantity in prices]

    def _total(self, bid: Bid, group: str) -> int | None:
        extensions = self._extensions(bid, group)
        return None if None in extensions else sum(filter(None, extensions))

    def _work(self, bid: Bid) -> int | None:
        """The base items and the option that counts, or None if the bid is incomplete."""
        options = [group for group in self.groups if group.startswith("option")]
        totals = {group: self._total(bid, group) for group in options}
        begun = [g for g in options if any(e is not None for e in self._extensions(bid, g))]
        if self.rules.partial_option_is_fatal and any(totals[group] is None for group in begun):
            return None
        base, whole = self._total(bid, "base"), [t for t in totals.values() if t is not None]
        return None if base is None or (options and not whole) else base + min(whole, default=0)

    def _cap_percent(self) -> int:
        rules = self.rules
        kept = self.letting["federal"] == rules.new_cap_stays_federal
        amended = self.opening >= rules.cap_from and (self.opening < rules.rescinded_from or kept)
        return rules.new_cap_percent if amended else rules.cap_percent

    def _review(self, bid: Bid) -> Offer:
        missed = [a for a in self.addenda if a["number"] not in bid["acknowledged"]]
        if not all(map(self._is_minor, missed)):
            return Offer(bid, fault="addenda")
        if (work := self._work(bid)) is None:
            return Offer(bid, fault="incomplete")
        cap = percent_of(work, self._cap_percent())
        amounts = [work + min(bid["mobilization"], cap)]
        adds = [self._total(bid, group) for group in self.alternates]
        for add in adds:
            if add is None:
                break
            amounts.append(amounts[-1] + add)
        bonded = work + bid["mobilization"] if self.rules.bond_is_before_cut else amounts[0]
        bond = percent_of(bonded + sum(filter(None, adds)), self.rules.bond_percent)
        shortfall = max(0, min(bond, self.rules.bond_ceiling) - bid["bond"])
        return Offer(
            bid, tuple(amounts), shortfall, self._fault(bid, cap, amounts[0]), bool(missed)
        )

    def _fault(self, bid: Bid, cap: int, base: int) -> str | None:
        if bid["mobilization"] > 2 * cap:
            return "mobilization"
        if bid["days"] > self.letting["max_days"]:
            return "time"
        suspended = self.rules.goals_end <= self.opening < self.rules.rescinded_from
        if self.letting["federal"] and not suspended and not bid["good_faith"]:
            return "dbe" if bid["dbe"] < percent_of(base, self.letting["dbe_percent"]) else None
        return None

    def _judge_bonds(self, offers: list[Offer]) -> list[Offer]:
        clean = [o.amounts[0] for o in offers if not o.fault and not o.bond_shortfall]
        barred = self.letting["federal"] and self.rules.gap_waiver_is_state_only
        waivable = self.rules.gap_waiver_applies and not barred

        def judged(offer: Offer) -> Offer:
            if offer.fault or not offer.bond_shortfall:
                return offer
            gaps = [base - offer.amounts[0] for base in clean if base > offer.amounts[0]]
            if waivable and gaps and offer.bid["bond"] >= min(gaps):
                return replace(offer, waived=True)
            return replace(offer, fault="bond")

        return list(map(judged, offers))

    def _qualifies(self, offer: Offer, level: int) -> bool:
        capacity = offer.bid["capacity"]
        stretch = percent_of(capacity, self.rules.stretch_percent) * offer.bid["resident"]
        return level < len(offer.amounts) and offer.amounts[level] <= capacity + stretch

    def _needs_waiver(self, offer: Offer, level: int) -> bool:
        stretched = offer.amounts[level] > offer.bid["capacity"]
        return offer.waived or (stretched and self.rules.stretching_is_a_waiver)

    def _contenders(self, offers: list[Offer]) -> tuple[int, list[Offer]]:
        budget = self.letting["budget"]
        for level in reversed(range(len(self.alternates) + 1)):
            qualified = [offer for offer in offers if self._qualifies(offer, level)]
            if within := [offer for offer in qualified if offer.amounts[level] <= budget]:
                return level, within
        if self.rules.overrun_needs_two and len(offers) < 2:
            return 0, []
        limit = budget + percent_of(budget, self.rules.overrun_percent)
        return 0, [offer for offer in qualified if offer.amounts[0] <= limit]

    def _evaluated(self, offer: Offer, level: int) -> int:
        least = self.letting["max_days"] * self.rules.least_days_percent // 100
        return offer.amounts[level] + max(offer.bid["days"], least) * self.letting["daily_cost"]

    def _award(self, ranking: list[Offer], level: int) -> dict[str, object]:
        low = ranking[0]
        winner = self._preferred(ranking, level) or low
        amount = winner.amounts[level]
        if self.rules.resident_must_match:
            amount = min(amount, low.amounts[level])
        return {
            "bidder": winner.bid["bidder"],
            "alternates": self.alternates[:level],
            "amount": amount,
        }

    def _preferred(self, ranking: list[Offer], level: int) -> Offer | None:
        rules, low = self.rules, ranking[0]
        if self.letting["federal"] or low.bid["resident"]:
            return None
        raised = self.opening >= rules.goals_end
        percent = rules.new_preference_percent if raised else rules.preference_percent
        margin = min(percent_of(low.amounts[level], percent), rules.preference_ceiling)
        limit = self._evaluated(low, level) + margin
        lenient = low.waived or not rules.waiver_loses_preference
        residents = (
            o
            for o in ranking
            if o.bid["resident"] and (lenient or not self._needs_waiver(o, level))
        )
        return next((o for o in residents if self._evaluated(o, level) <= limit), None)
