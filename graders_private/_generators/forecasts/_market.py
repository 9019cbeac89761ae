"""A fictional state's lettings: two years of history, and the months that follow.

The baselines ignore what drives it, so a forecaster can beat them. Vendors keep to their trades,
their neighbourhood and their size of contract, and some enter or leave. Prices fall with quantity
and competition, differ by county and drift upwards. Only exactly rounded arithmetic is used, so
a seed gives the same market everywhere.
"""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from bidbench.authoring.forecast.batches import Split
from bidbench.authoring.forecast.market import Advertisement, Contract, PricedLine, ScopeLine

from .._bidding import spread
from ._catalogue import TRADES, PayItem, Trade

GRID = 4
VENDORS = 40
PAST_LETTINGS = 24
COMING_LETTINGS = 6
CONTRACTS_PER_LETTING = 17
DAYS_BETWEEN_LETTINGS = 30


@dataclass(frozen=True)
class County:
    east: int
    north: int
    activity: float
    price_level: float


@dataclass(frozen=True)
class Vendor:
    name: str
    home: County
    trades: tuple[Trade, ...]
    reach: float
    appetite: float
    largest_scale: float
    lettings: range

    def chance(self, trade: Trade, county: County, scale: float, letting: int) -> float:
        if letting not in self.lettings:
            return 0
        distance = abs(county.east - self.home.east) + abs(county.north - self.home.north)
        nearness = self.reach / (self.reach + distance * distance)
        fit = 1 if trade is self.trades[0] else 0.3 if trade in self.trades else 0.015
        return self.appetite * nearness * fit * (1 if scale <= self.largest_scale else 0.15)


@dataclass(frozen=True)
class Market:
    counties: Sequence[County]
    vendors: Sequence[Vendor]
    first_letting: date
    drift_per_letting: float


def draw_split(rng: random.Random) -> Split:
    market = _market(rng)
    contracts = [
        _contract(rng, market, letting, call)
        for letting in range(PAST_LETTINGS + COMING_LETTINGS)
        for call in range(CONTRACTS_PER_LETTING)
    ]
    return Split(contracts, _day(market, PAST_LETTINGS - 1) + timedelta(days=7))


def _market(rng: random.Random) -> Market:
    counties = [
        County(east, north, spread(rng, 1.8), spread(rng, 1.15))
        for east in range(GRID)
        for north in range(GRID)
    ]
    vendors = [_vendor(rng, str(n), counties) for n in range(VENDORS)]
    return Market(
        counties, vendors, date(rng.randint(2028, 2033), 1, 12), rng.uniform(0.004, 0.012)
    )


def _vendor(rng: random.Random, name: str, counties: Sequence[County]) -> Vendor:
    end = PAST_LETTINGS + COMING_LETTINGS
    turn = rng.randint(8, PAST_LETTINGS - 6)
    return Vendor(
        name=name,
        home=rng.choice(counties),
        trades=(_trade(rng), _trade(rng)),
        reach=rng.uniform(0.5, 2.4),
        appetite=rng.uniform(0.55, 0.98),
        largest_scale=rng.choice((1.0, 2.5, math.inf, math.inf)),
        lettings=rng.choices((range(end), range(turn), range(turn, end)), (8, 1, 1))[0],
    )


def _contract(rng: random.Random, market: Market, letting: int, call: int) -> Contract:
    county = rng.choices(market.counties, [county.activity for county in market.counties])[0]
    trade, scale = _trade(rng), spread(rng, 2.2)
    chances = [vendor.chance(trade, county, scale, letting) for vendor in market.vendors]
    names = [vendor.name for vendor in market.vendors]
    bidders = [name for name, chance in zip(names, chances, strict=True) if rng.random() < chance]
    bidders = bidders or rng.choices(names, chances)
    level = county.price_level * (1 + market.drift_per_letting * letting) * spread(rng, 1.12)
    level *= 0.88 + 0.3 / len(bidders)
    items = rng.sample(trade.items, rng.randint(3, 5))
    low_bid = [_priced(rng, pay_item, scale, level) for pay_item in items]
    other = _trade(rng)
    if other is not trade:
        low_bid += [_priced(rng, extra, scale / 8, level) for extra in rng.sample(other.items, 2)]
    return Contract(
        id=f"{letting}-{call}",
        let_on=_day(market, letting),
        county=f"{county.east}-{county.north}",
        scope=tuple(ScopeLine(line.item, line.quantity) for line in low_bid),
        advertisement=Advertisement(trade.work_class, str(rng.choice((0, 0, 3, 4, 5, 7)))),
        bidders=tuple(bidders),
        low_bidder=rng.choice(bidders),
        low_bid=tuple(low_bid),
    )


def _priced(rng: random.Random, usual: PayItem, scale: float, level: float) -> PricedLine:
    quantity = max(1, round(usual.quantity * scale * spread(rng, 1.7)))
    economy = math.sqrt(math.sqrt(usual.quantity / quantity))
    # Now and then a bidder unbalances an item.
    unbalanced = rng.choices((1, 0.25, 2.2), (92, 4, 4))[0]
    price = usual.unit_price * economy * level * unbalanced * spread(rng, 1.2)
    return PricedLine(usual.item, float(quantity), max(1, round(price * 100)) / 100)


def _trade(rng: random.Random) -> Trade:
    return rng.choices(TRADES, [trade.share for trade in TRADES])[0]


def _day(market: Market, letting: int) -> date:
    return market.first_letting + timedelta(days=DAYS_BETWEEN_LETTINGS * letting)
