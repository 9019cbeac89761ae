cat > estimator/stations.py <<'END'
"""Distances along a centre line. Station 12+50 is 1,250 feet."""


def feet(station):
    hundreds, _, rest = station.strip().partition("+")
    sign = -1 if hundreds.startswith("-") else 1
    return sign * (abs(int(hundreds)) * 100 + float(rest))


def station(distance):
    hundreds, rest = divmod(round(abs(distance), 2), 100)
    return f"{'-' * (distance < 0)}{int(hundreds)}+{rest:05.2f}"
END
