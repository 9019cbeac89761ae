"""Fresh suites from the private generators."""

import importlib
import importlib.util
import pkgutil
import random
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher, get_close_matches
from functools import partial
from pathlib import Path

from bidbench.authoring.draft import Draft
from bidbench.errors import CheckFailedError, InputError
from bidbench.paths import BUNDLED

GENERATORS = BUNDLED / "graders_private" / "_generators"
BUNDLED_SEED = 1

Generator = Callable[[random.Random], Draft]


def generate(
    seed: int,
    variants: int = 1,
    ids: Sequence[str] = (),
    folder: Path = GENERATORS,
    twins: bool = False,
) -> Iterator[Draft]:
    """The cases named in `ids`, or all. No case depends on which others are chosen."""
    package = _import_package(folder)
    known: list[str] = []
    # Only running a generator tells its case's id, so the likeliest modules go first.
    for name in sorted(_module_names(folder), key=lambda name: -_likeness(name, ids)):
        if ids and set(ids) <= set(known):
            return
        module = importlib.import_module(f"{package}.{name}")
        generator = getattr(module, "generate", None)
        if generator is None:
            continue
        drafts = (_draw(generator, seed, name, n) for n in range(1, variants + 1))
        first = next(drafts)
        known.append(first.id)
        if not ids or first.id in ids:
            yield from _numbered([first, *drafts])
            if twins and hasattr(module, "twin"):
                solvable = (_draw(module.twin, seed, name, n) for n in range(1, variants + 1))
                yield from _numbered([_as_twin(draft) for draft in solvable])
    _require_known(ids, known)


def generate_hard(
    seed: int, variants: int = 1, ids: Sequence[str] = (), level: int | None = None
) -> Iterator[Draft]:
    """The cases of the hard suite, at `level` or else each at its own."""
    package = f"{_import_package(GENERATORS)}._hard"
    levels: dict[str, int] = importlib.import_module(package).LEVELS
    _require_known(ids, list(levels))
    for id in (id for id in levels if not ids or id in ids):
        module = importlib.import_module(f"{package}.{id.replace('-', '_')}")
        generator = partial(module.generate, level=level or levels[id])
        name = f"{id} at level {level or levels[id]}"
        yield from _numbered([_draw(generator, seed, name, n) for n in range(1, variants + 1)])


def _require_known(ids: Sequence[str], known: list[str]) -> None:
    for wanted in ids:
        if wanted not in known:
            near = ", ".join(get_close_matches(wanted, known))
            hint = f" Did you mean {near}?" if near else ""
            raise InputError(f"--case: no generator makes a case {wanted!r}.{hint}")


def _module_names(folder: Path) -> list[str]:
    return [
        f"{group.name}.{module.name}"
        for group in pkgutil.iter_modules([str(folder)])
        for module in pkgutil.iter_modules([str(folder / group.name)])
        if not group.name.startswith("_") and not module.name.startswith("_")
    ]


def _likeness(name: str, ids: Sequence[str]) -> float:
    return max((SequenceMatcher(None, name, id).ratio() for id in ids), default=0)


def _draw(generator: Generator, seed: int, name: str, variant: int) -> Draft:
    try:
        # A string seed is hashed with SHA-512, the same way in every Python 3.
        return generator(random.Random(f"{seed}/{name}/{variant}"))
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        raise CheckFailedError(
            f"{frame.filename}:{frame.lineno}: the generator {name} failed on seed {seed}, "
            f"variant {variant}, with {error!r}. Try another seed."
        ) from error


def _as_twin(draft: Draft) -> Draft:
    return replace(draft, id=f"{draft.id}-twin", family=draft.family or draft.id)


def _numbered(drafts: list[Draft]) -> list[Draft]:
    if len(drafts) == 1:
        return drafts
    width = len(str(len(drafts)))
    return [
        replace(draft, id=f"{draft.id}-v{number:0{width}}", family=draft.family or draft.id)
        for number, draft in enumerate(drafts, 1)
    ]


def _import_package(folder: Path) -> str:
    """Generators are files of the suite, and not on the import path."""
    name = f"_bidbench_generators_{abs(hash(folder))}"
    if name not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, folder / "__init__.py")
        assert spec is not None and spec.loader is not None
        sys.modules[name] = package = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(package)
    return name
