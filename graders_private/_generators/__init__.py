"""One seeded generator per bundled case.

A generator is a module of a subpackage that defines `generate(rng: random.Random) -> Draft`.
Modules whose names start with an underscore are helpers.
"""
