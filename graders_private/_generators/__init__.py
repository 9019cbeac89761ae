"""One seeded generator per bundled case.

A generator is a module of a subpackage that defines `generate(rng: random.Random) -> Draft`.
That of a blocked case also defines `twin`, which draws the same facts and leaves no gap.
Modules whose names start with an underscore are helpers.
"""
