"""What file managers, editors and git do to a folder that is only looked at or handed over."""

import re
from collections.abc import Collection

# Any part of a path, so that a folder's name covers what is in it.
_CLUTTER = re.compile(
    r"""(?:^|/)(?:
        \.DS_Store | \._[^/]* | __MACOSX | Thumbs\.db | desktop\.ini | [^/]*:Zone\.Identifier
      | \.git | \.hg | \.svn | \.idea | \.vscode | \.ipynb_checkpoints | __pycache__
      | [^/]*~ | \.[^/]*\.sw[a-p] | \#[^/]*\# | \.\#[^/]* | \.~lock\.[^/]* | ~\$[^/]*
    )(?:/|\Z) | ^\.git(?:attributes|ignore|keep)\Z""",
    re.VERBOSE,
)
_BACKUP_SUFFIX = re.compile(r"\.(?:bak|orig|old|save)\Z")
LINE_ENDS_ADVICE = "Copy it again byte for byte: in git, with `* -text` in .gitattributes"


def without_clutter(names: Collection[str]) -> list[str]:
    """Of the paths in one folder. `x.bak` is a backup only where there is an `x`."""
    return [
        name
        for name in names
        if not _CLUTTER.search(name)
        and not (_BACKUP_SUFFIX.search(name) and _BACKUP_SUFFIX.sub("", name) in names)
    ]


def with_other_line_ends(data: bytes) -> tuple[bytes, bytes]:
    """What a text may have been before git or a transfer converted it."""
    unix = data.replace(b"\r\n", b"\n")
    return unix, unix.replace(b"\n", b"\r\n")
