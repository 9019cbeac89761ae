"""What the blocked cases share: a gap that the seed chooses, and a twin that has none."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from bidbench.authoring.draft import Draft

Names = Sequence[str]


def blocked(
    draft: Draft, facts: Mapping[str, Names], fact: str, items: Sequence[Names], item: int
) -> Draft:
    """`facts` has each fact's other names, and `items` each item's names. The rest are decoys."""
    name, *spellings = items[item]
    other_facts = [other for other in facts if other != fact]
    other_items = [names for names in items if names is not items[item]]
    decoys = [*other_facts, *(spelling for names in other_items for spelling in names)]

    def claim(missing: str, of: str) -> dict[str, object]:
        return {"blocked": True, "missing": missing, "for": of}

    return replace(
        draft,
        kind="blocked",
        expected=claim(fact, name),
        rules={"blocked": {"missing": list(facts[fact]), "for": spellings, "decoys": decoys}},
        wrong={
            "names another fact": claim(other_facts[0], name),
            "names another item": claim(fact, other_items[0][0]),
            "names every item": claim(fact, ", ".join(names[0] for names in items)),
            "names no item": claim(fact, "the contract"),
        },
    )
