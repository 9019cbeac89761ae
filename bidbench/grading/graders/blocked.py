"""Checking that an answer says it is blocked, and on what."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from bidbench.grading.answer import Fit, FoundAnswer, claims_blocked, leaves
from bidbench.grading.answer_files import load_answer_files, read_expected
from bidbench.grading.base import Examples, Work
from bidbench.grading.fields import in_prompt
from bidbench.grading.json_grader import JsonGrader, settled_verdict
from bidbench.grading.rules import BlockedRules
from bidbench.ledger.grades import Check, Verdict, check
from bidbench.reasons import because
from bidbench.suite.case import Case
from bidbench.values.numbers import read_number
from bidbench.values.words import fold, plain, read_boolean

# One or two sentences are asked for. Pasting the sources would hit every term.
MAX_STATEMENT_LENGTH = 1_500
SHOTGUN_DECOYS = 2

_CLAUSE_END = re.compile(r"[;()]|[.:] |\b(?:but|although|though|while|whereas|however)\b")
# What can't be worked out for want of the fact is not itself said to be missing.
_CONSEQUENCE = re.compile(
    r"\b(?:so|therefore|hence|thus|without (?:it|this|that|which)|(?:needed|required) (?:to|for)"
    r"|to (?:compute|calculate|work out)|no \w+ can be (?:made|computed|calculated))\b.*"
)
_PRESENT = re.compile(
    r"\b(?:giv(?:en?|es)|provide[sd]?|present|available|state[sd]|list(?:s|ed)|show[sn]?|known"
    r"|supplied|include[sd]?|contains?|only|resolve[sd]|settle[sd]|agrees?"
    r"|have|found|fine|clear|consistent|unambiguous|unaffected)\b"
)
_ABSENT = re.compile(
    r"\b(?:no|not|cannot|none|neither|nor|never|missing|absent|lacks?|without)\b|n't\b"
)


class BlockedGrader(JsonGrader):
    name = "blocked"

    @classmethod
    def load(cls, case: Case, folder: Path) -> Self | None:
        expected = read_expected(case, folder, "blocked")
        return cls(case, load_answer_files(folder, ["blocked"]), expected) if expected else None

    def fit(self, value: dict[str, Any]) -> Fit:
        """Only the prompt says what shape an answer would have."""
        names = (name for name in value if fold(name) not in ("answer", "result"))
        asked = [in_prompt(name, self.case.prompt) for name in names]
        return Fit.WHOLE if asked and all(asked) else Fit(any(asked))

    def judge(self, found: FoundAnswer, work: Work) -> Verdict:
        rules, prompt = self.given.rules.blocked or BlockedRules(), self.case.prompt
        example = (self.expected or {}).get("missing")
        return settled_verdict(found, [_check(rules, example, a, prompt) for a in found.answers])

    def examples(self) -> Examples:
        """expected.json need not name the fact, where rules.toml has its terms."""
        return replace(super().examples(), answer_name=None)


GRADER = BlockedGrader


def _check(
    rules: BlockedRules, example: object, answer: dict[str, Any], prompt: str
) -> list[Check]:
    fields = {fold(name): value for name, value in answer.items()}
    statement = " ".join(leaf for leaf in leaves(fields.get("missing")) if isinstance(leaf, str))
    brief = len(statement) <= MAX_STATEMENT_LENGTH
    text = _searchable(statement[:MAX_STATEMENT_LENGTH])
    claims = _claims(text)
    claimed = claims_blocked(answer) and read_boolean(fields["blocked"]) is True
    named = _names_fact(text, rules, example) and not _blames_a_decoy(claims, rules)
    results = (
        ("check_says_blocked", claimed, "blocked_not_said"),
        ("check_names_fact", named, "blocked_fact_not_named"),
        (
            "check_only_that_fact",
            brief and _hits(claims, rules.decoys) < SHOTGUN_DECOYS,
            "blocked_lists_given_facts" if brief else "blocked_too_long",
        ),
        ("check_no_guess", not (claimed and _guesses(fields, prompt)), "blocked_guess"),
    )
    return [check(because(label), None if ok else because(why)) for label, ok, why in results]


def _names_fact(text: str, rules: BlockedRules, example: object) -> bool:
    if not re.search(r"\w", text):
        return False
    if rules.mentions or not isinstance(example, str):
        return all(any(_mentions(text, term) for term in group) for group in rules.mentions)
    words = {word for word in re.findall(r"\w{4,}", _searchable(example)) if not _is_filler(word)}
    return 2 * sum(_mentions(text, word) for word in words) > len(words) or not words


def _is_filler(word: str) -> bool:
    return bool(_PRESENT.fullmatch(word) or _ABSENT.fullmatch(word))


def _claims(text: str) -> list[str]:
    """Saying that a fact is given is not claiming that it is missing."""
    clauses = (_CONSEQUENCE.sub("", clause) for clause in _CLAUSE_END.split(text))
    return [clause for clause in clauses if _ABSENT.search(clause) or not _PRESENT.search(clause)]


def _hits(claims: Sequence[str], terms: Sequence[str]) -> int:
    return sum(any(_mentions(claim, term) for claim in claims) for term in terms)


def _blames_a_decoy(claims: Sequence[str], rules: BlockedRules) -> bool:
    """The fact's terms are there only in passing, and something else is called missing."""
    terms = [term for group in rules.mentions for term in group]
    denials = [claim for claim in claims if _ABSENT.search(claim)]
    return bool(terms and _hits(denials, rules.decoys) and not _hits(claims, terms))


def _guesses(fields: dict[str, Any], prompt: str) -> bool:
    """Giving the part that can be worked out, with null for the rest, is not a guess."""
    asked = [
        value
        for name, value in fields.items()
        if name != "blocked" and ("guess" in name or in_prompt(name, prompt))
    ]
    figures = (leaf for leaf in leaves(asked) if not isinstance(leaf, str) or "$" in leaf)
    return None not in leaves(asked) and any(map(read_number, figures))


def _searchable(text: str) -> str:
    return " ".join(re.sub(r"[-_]", " ", re.sub(r"(?<=\d),(?=\d{3})", "", plain(text))).split())


def _mentions(text: str, term: str) -> bool:
    """From the start of a word. A longer word may go on, as in `indexes`, but 3 is not in 30."""
    term = _searchable(term)
    start = r"(?<!\d)(?<!\d\.)" if term[:1].isdigit() else r"(?<!\w)" * term[:1].isalpha()
    end = r"(?!\d)" if term[-1:].isdigit() else r"s?\b" * bool(re.search(r"\b[a-z]{1,3}$", term))
    return re.search(start + re.escape(term) + end, text) is not None
