from bidbench.report import words


def test_rounding_never_shows_a_perfect_score_or_a_free_cost():
    assert [words.percent(s) for s in (0, 1e-5, 0.99999, 1)] == ["0.0%", "0.1%", "99.9%", "100.0%"]
    assert [words.usd(0.0000123), words.usd(1234.5, True)] == ["$0.0000123", "≥$1,234.50"]
    assert list(map(words.round_usd, (0, 20, 0.1, 0.125))) == ["$0", "$20", "$0.10", "$0.125"]
