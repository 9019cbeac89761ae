"""A storm drain network, and the quantities that follow from its sizes, slopes and rims."""

import math
from dataclasses import dataclass, replace

CLASSES = ("III", "IV", "V")
COVER_LIMIT_FT = 7
LEAST_COVER_FT = 4
LEAST_SLOPE_PERCENT = 0.3
TRENCH_LIMIT_FT = 9
STANDARD_DEPTH_FT = 6


@dataclass(frozen=True)
class Structure:
    """A structure and the pipe that leaves it."""

    name: str
    kind: str
    distance_ft: int
    offset_ft: int
    rim_ft: float
    drains_to: str | None
    size_in: int
    slope_percent: float = 0
    # The existing manhole's outlet invert, or the invert at which a drop connection arrives.
    fixed_invert_ft: float | None = None
    deleted: bool = False


@dataclass(frozen=True)
class Pipe:
    size_in: int
    span_ft: float
    clear_length_ft: float
    # Rim to invert, upstream then downstream.
    depths_ft: tuple[float, float]
    crosses_centerline: bool
    # Above the least cover at the upstream end, were the pipe laid at the least slope.
    cover_to_spare_ft: float

    @property
    def covers_ft(self) -> list[float]:
        return [depth - self.size_in / 12 - _wall_ft(self.size_in) for depth in self.depths_ft]

    @property
    def strength_class(self) -> str:
        if self.cover_to_spare_ft < 0:
            return "V"
        under_traffic = self.crosses_centerline and self.size_in < 24
        return CLASSES[(max(self.covers_ft) > COVER_LIMIT_FT) + under_traffic]

    @property
    def deep_trench_ft(self) -> float:
        shallow, deep = sorted(depth + _wall_ft(self.size_in) + 0.5 for depth in self.depths_ft)
        if shallow >= TRENCH_LIMIT_FT:
            return self.span_ft
        if deep <= TRENCH_LIMIT_FT:
            return 0
        return self.span_ft * (deep - TRENCH_LIMIT_FT) / (deep - shallow)


Network = dict[str, Structure]


def without_deleted(network: Network) -> Network:
    def outlet(name: str | None) -> str | None:
        return outlet(network[name].drains_to) if name and network[name].deleted else name

    return {
        name: replace(structure, drains_to=outlet(structure.drains_to))
        for name, structure in network.items()
        if not structure.deleted
    }


def upsized(network: Network) -> Network:
    """With no pipe smaller than one upstream of it."""

    def size_in(name: str) -> int:
        return max([network[name].size_in, *(size_in(s.name) for s in _feeders(network, name))])

    return {name: replace(s, size_in=size_in(name)) for name, s in network.items()}


def lay_pipes(
    network: Network, lower: Structure, outlet_ft: float, *, match_crowns: bool, flatten: bool
) -> list[Pipe]:
    """Every pipe upstream of `lower`, whose outlet invert is `outlet_ft`."""
    pipes = []
    for upper in _feeders(network, lower.name):
        step_ft = max(0.1, (lower.size_in - upper.size_in) / 12 if match_crowns else 0)
        arrives_ft = upper.fixed_invert_ft or outlet_ft + step_ft
        along, across = upper.distance_ft - lower.distance_ft, upper.offset_ft - lower.offset_ft
        span_ft = math.sqrt(along**2 + across**2)
        leaves_ft = arrives_ft + span_ft * upper.slope_percent / 100
        highest_ft = upper.rim_ft - LEAST_COVER_FT - upper.size_in / 12 - _wall_ft(upper.size_in)
        lowest_ft = arrives_ft + span_ft * LEAST_SLOPE_PERCENT / 100
        if flatten:
            leaves_ft = max(lowest_ft, min(leaves_ft, highest_ft))
        clear_ft = span_ft - _radius_ft(network, upper) - _radius_ft(network, lower)
        depths_ft = (upper.rim_ft - leaves_ft, lower.rim_ft - arrives_ft)
        crosses = upper.offset_ft * lower.offset_ft < 0
        pipes.append(
            Pipe(upper.size_in, span_ft, clear_ft, depths_ft, crosses, highest_ft - lowest_ft)
        )
        pipes += lay_pipes(network, upper, leaves_ft, match_crowns=match_crowns, flatten=flatten)
    return pipes


def _wall_ft(size_in: int) -> float:
    return (size_in / 12 + 1) / 12


def _feeders(network: Network, name: str) -> list[Structure]:
    return [structure for structure in network.values() if structure.drains_to == name]


def _radius_ft(network: Network, structure: Structure) -> float:
    largest = max(s.size_in for s in (structure, *_feeders(network, structure.name)))
    return 2 if largest <= 18 else 2.5 if largest <= 30 else 3
