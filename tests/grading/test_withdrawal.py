"""Text after the answer withdraws it only by giving a key, or a final answer, another value."""

import json

import pytest

from tests.grading.judge import failed, grade

PROMPT = (
    "Who is the low bidder? Answer with the keys bidder, total, share, opened, bonded, file, "
    "lots and status, which is responsive or rejected."
)
ANSWER = {
    "bidder": "Larch Paving",
    "total": 8120.25,
    "share": 0.05,
    "opened": "2031-03-04",
    "bonded": True,
    "file": "tab.csv",
    "lots": [1, 2],
    "status": "responsive",
}
WITHDRAWS = [
    "Correction: the total is 7990.",
    "Final answer: 7990",
    "**Final Answer:** $7,990.00",
    "## Final answer\n\n7990",
    r"The final answer is $\boxed{7990}$.",
    "Final answer: Quince Civil",
    "Final answer: Larch Paving, at $7,990.",
    "My final answer is Quince Civil with a total of 7990.",
    "total = 7990",
    "FINAL ANSWER - 7990",
    "No wait, the new *total*'s 7990",
    "The total is 8120.25 or 7990.",
    "- **Total**: $7,990",
    "Actually total is 7990 after the discount.",
    "Oops, the corrected total should actually be 7,990 dollars, not 8120.25.",
    "The total is 8120.25 - 130.25 = 7990.",
    "The total comes to 8120.35.",
    "Please change the total to 7990.",
    "On reflection the low bidder is Quince Civil.",
    "The bidder should be Quince, not Larch Paving.",
    "bidder: 'quince civil'",
    "The share is 6%.",
    "opened: March 5, 2031",
    "bonded: no",
    "The file is bids.csv.",
    "lots: [1, 3]",
    "Sorry, the status is rejected.",
    '{"total": 7990}',
]
STANDS = [
    "Alternatively, see row 12.",
    "This could also be 100% verified.",
    "Wait, that may be wrong. Or 7990?",
    "The total is $8,120.25.",
    "The total is about $8,120, or $8.1k.",
    "The total is 85 x 95.5 + 2.75 = 8120.25.",
    "The total is 85 * 95.5 plus fees.",
    "The total is $279.75 lower than the next.",
    "The total is 3% below the estimate.",
    "The total is based on 12 items.",
    "The total is not 7990.",
    "The total is 100% verified.",
    "The total is 85 tons at $95.50, plus fees.",
    "Quince\u2019s corrected total is 8,400. For Birch, the total is 9,000.",
    "I rounded the total to 2 decimal places.",
    "Quince's total is 8,400, and the next total is 9,000. The subtotal is 8117.5.",
    "The total for Quince is 8,400.",
    "If extensions governed, the total would be 7990.",
    "The total is 7990 as written. With unit prices, the total is 8120.25.",
    "The second bidder is Quince Civil.",
    "The bidder is Larch.",
    "The low bidder is Larch Paving Co., ahead of Quince Civil.",
    "The bidder is responsive, and the status is unchanged.",
    "The share is 5%.",
    "opened: March 4, 2031",
    "The file is attached.",
    "Final answer: see above.",
    "Final answer: See the object above.",
    "Final answer: Larch Paving at $8,120.25, for 85 tons.",
    "Final answer: **8120.25**",
    '{"total": "$8,120.25"}',
    '{"Quince Civil": 8400}',
]


@pytest.mark.parametrize("after", WITHDRAWS + STANDS)
def test_text_after_a_right_answer(tmp_path, after):
    message = f"```json\n{json.dumps(ANSWER)}\n```\n\n{after}"
    verdict = grade(tmp_path, message, expected=ANSWER, prompt=PROMPT)
    assert failed(verdict) == (["gives one answer"] if after in WITHDRAWS else [])


def test_the_same_text_before_the_answer_is_never_read(tmp_path):
    message = "\n".join([*WITHDRAWS, json.dumps(ANSWER)])
    assert grade(tmp_path, message, expected=ANSWER, prompt=PROMPT).accepted
