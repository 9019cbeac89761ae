"""Whether an answer names the gap of a blocked case: which fact is missing, and for what."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from bidbench.grading.gap_prose import claims_of, has_term, searchable
from bidbench.grading.scalars import same_text


@dataclass(frozen=True)
class Gap:
    # Each is the names of one thing. With no `items`, the fact alone is checked.
    facts: Sequence[str]
    items: Sequence[str]
    decoys: Sequence[str]

    def is_fact(self, missing: str) -> bool:
        """The first clause that names a fact, right or wrong, must name only the right one."""
        for claim in self._claims(missing):
            if self._has_fact(claim) or self._has_decoy(claim):
                return not self._has_decoy(claim)
        return False

    def is_item(self, item: str, missing: str) -> bool:
        """The first place that names an item must name only the right one."""
        if any(same_text(name, item) for name in self.items):
            return True
        outside = re.sub(r"\([^()]*\)", " ", item)
        for words in (searchable(outside), searchable(item), *self._claims(missing)):
            if self._has_decoy(words):
                return False
            if any(has_term(words, name, whole=True) for name in self.items):
                return not (item and self._is_list(words))
            if item and not self.decoys and words == searchable(item):
                # With no decoys to go by, whatever else `for` holds may be another item.
                return False
        return False

    def _claims(self, missing: str) -> list[str]:
        """Those that name the fact come first, as others may only lead up to them."""
        return sorted(claims_of(searchable(missing)), key=lambda claim: not self._has_fact(claim))

    def _has_fact(self, words: str) -> bool:
        names = (searchable(name).split() for name in self.facts)
        return any(all(has_term(words, word) for word in name) for name in names)

    def _has_decoy(self, words: str) -> bool:
        return any(has_term(self._without_items(words), decoy) for decoy in self.decoys)

    def _is_list(self, words: str) -> bool:
        joints = r"\bor\b" if self.decoys else r"\b(?:or|and)\b|[,;/\d]"
        return re.search(joints, self._without_items(words)) is not None

    def _without_items(self, words: str) -> str:
        for name in sorted(map(searchable, self.items), key=len, reverse=True):
            words = re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", " ", words)
        return words
