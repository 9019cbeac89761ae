"""Whether a run's profiles can be used, and getting them ready."""

from collections.abc import Callable, Sequence

from bidbench.agents import find_agent
from bidbench.errors import InputError
from bidbench.ledger.folder import RunFolder, profile_file
from bidbench.suite.case import Case
from bidbench.suite.config import Config
from bidbench.suite.profile.archive import unpack
from bidbench.text import some


def check_profiles(config: Config, cases: Sequence[Case]) -> None:
    plain = [case.id for case in cases if case.workspace is None]
    for setting in (each for each in config.settings if each.profile):
        if find_agent(setting.agent).skills_folder is None:
            raise InputError(f"profile: the adapter of {setting.agent} takes none.")
        if plain:
            raise InputError(
                f"profile: the setting {setting.name} has one, and these cases have no workspace: "
                f"{some(plain)}. There an agent has exactly bidbench's own tools, and so no "
                "skills, sub-agents or servers. Choose workspace cases with --case or --tag. For "
                'text alone, write instructions = {file = "CLAUDE.md"}, which works in any case.'
            )


def unpack_profiles(run: RunFolder, say: Callable[[str], None]) -> None:
    """From the run's own copies, so that later edits to a profile's folder change nothing."""
    config = run.manifest.config
    for digest, profile in config.profiles.items():
        unpack(profile, run.read(profile_file(digest), digest))
    for profile in {s.profile.name: s.profile for s in config.settings if s.profile}.values():
        if profile.left_out:
            say(f"Not used from the profile {profile.name}: {some(profile.left_out)}.")
        if profile.withheld:
            say(f"Withheld from the servers of {profile.name}: {some(profile.withheld)}.")
