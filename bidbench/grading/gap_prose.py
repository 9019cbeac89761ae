"""Reading a sentence about what is missing, for rules that list the terms that it `mentions`."""

import re
from collections.abc import Sequence

from bidbench.grading.rules import BlockedRules
from bidbench.values.words import plain

SHOTGUN_DECOYS = 2

_CLAUSE_END = re.compile(
    r"[;()]|(?<!\bsta)(?<!\bmax)(?<!\bno)(?<!\bco)(?<!\binc)(?<!\bcorp)[.:] "
    r"|\b(?:but|although|though|while|whereas|however|because|since)\b"
    r"|, (?:which|and)\b"
)
_RESULT = r"\b(?:so|therefore|hence|thus|without (?:it|this|that|which))\b"
_PURPOSE = (
    r"\b(?:(?:needed|required) (?:to|for)|to (?:compute|calculate|work out)"
    r"|no \w+ can be (?:made|computed|calculated))\b"
)
# What can't be worked out for want of the fact is not itself said to be missing.
_UNWORKABLE = re.compile(
    rf"{_RESULT}(?=[^.;]*\b(?:cannot|can't|can not|can be|unable|impossible|no way)\b)[^.;]*"
)
_CONSEQUENCE = re.compile(rf"(?:{_RESULT}|{_PURPOSE}).*")
_PRESENT = re.compile(
    r"\b(?:giv(?:en?|es)|provide[sd]?|present|available|state[sd]|list(?:s|ed)|show[sn]?|known"
    r"|supplied|include[sd]?|contains?|only|resolve[sd]|settle[sd]|agrees?"
    r"|have|found|fine|clear|consistent|unambiguous|unaffected)\b"
)
_ABSENT = re.compile(
    r"\b(?:no|not|cannot|none|neither|nor|never|missing|absent|lacks?|without|blank|unknown"
    r"|omit\w*|conflict\w*|contradict\w*|differ\w*|disagree\w*|both)\b|n't\b"
)
_ALSO_MISSING = re.compile(
    r"\b(?:missing|absent|unknown|(?:not|n't) (?:given|provided|stated|specified))\b"
    r"|^ ?no(?:r is)? "
)
# A subject such as "the index, weight or rate".
_CHOICES = re.compile(r" ?([\w ]{1,30}), ([\w ]{1,30}),? or (\w+(?: \w+)?)")


def searchable(text: str) -> str:
    return " ".join(re.sub(r"[-_]", " ", re.sub(r"(?<=\d),(?=\d{3})", "", plain(text))).split())


def has_term(text: str, term: str, whole: bool = False) -> bool:
    """From the start of a word. A longer word may go on, as in `indexes`, but 3 is not in 30."""
    term = searchable(term)
    start = r"(?<!\d)(?<!\d\.)" if term[:1].isdigit() else r"(?<!\w)" if term[:1].isalpha() else ""
    ends_word = re.search(r"[a-z]$" if whole else r"\b[a-z]{1,3}$", term)
    end = r"(?!\d)" if term[-1:].isdigit() else r"s?\b" if ends_word else ""
    return re.search(start + re.escape(term) + end, text) is not None


def claims_of(text: str) -> list[str]:
    """The clauses, without those which say that a fact is given, or what follows from the gap."""
    clauses = _CLAUSE_END.split(text)
    claims = [_CONSEQUENCE.sub("", clause) for clause in clauses]
    # A few words with no verb are a name, even one such as "available capacity".
    is_name = len(text.split()) <= 8 and not re.search(r"\b(?:is|are|was|were)\b", text)
    return [one for one in claims if is_name or _ABSENT.search(one) or not _PRESENT.search(one)]


def names_fact(text: str, rules: BlockedRules, example: object) -> bool:
    """`example` is the `missing` of expected.json, whose words stand in for absent `mentions`."""
    if not re.search(r"\w", text) or _blames_a_decoy(claims_of(text), rules):
        return False
    return _has_terms(_UNWORKABLE.sub("", text), rules, example)


def lists_given_facts(text: str, rules: BlockedRules, example: object) -> bool:
    """What follows the naming of the fact is explanation, unless it too is called missing."""
    claims = claims_of(text)
    ends = range(1, len(claims) + 1)
    named = next((n for n in ends if _has_terms(" ".join(claims[:n]), rules, example)), len(claims))
    more = [one for one in claims[named:] if _ALSO_MISSING.search(one) or len(one.split()) <= 3]
    if any(_offers_choices(claim, rules) for claim in claims[:named]):
        return True
    return _hits(claims[:named] + more, rules.decoys) >= SHOTGUN_DECOYS


def _offers_choices(claim: str, rules: BlockedRules) -> bool:
    """Of different facts, as opposed to three names for one."""
    if not (choices := _CHOICES.match(claim)):
        return False
    hits = [[_hits([one], group) > 0 for one in choices.groups()] for group in rules.mentions]
    return any(map(any, hits)) and not any(map(all, hits))


def _has_terms(text: str, rules: BlockedRules, example: object) -> bool:
    if rules.mentions or not isinstance(example, str):
        return all(any(has_term(text, term) for term in group) for group in rules.mentions)
    words = {word for word in re.findall(r"\w{4,}", searchable(example)) if not _is_filler(word)}
    return 2 * sum(has_term(text, word) for word in words) > len(words) or not words


def _is_filler(word: str) -> bool:
    return bool(_PRESENT.fullmatch(word) or _ABSENT.fullmatch(word))


def _hits(claims: Sequence[str], terms: Sequence[str]) -> int:
    return sum(any(has_term(claim, term) for claim in claims) for term in terms)


def _blames_a_decoy(claims: Sequence[str], rules: BlockedRules) -> bool:
    """The fact's terms are there only in passing, and something else is called missing."""
    terms = [term for group in rules.mentions for term in group]
    denials = [claim for claim in claims if _ABSENT.search(claim)]
    return bool(terms and _hits(denials, rules.decoys) and not _hits(claims, terms))
