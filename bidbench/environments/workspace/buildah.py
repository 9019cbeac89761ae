"""From a Dockerfile to a plain folder of files, with buildah, which needs no daemon and no root."""

import json
import os
import re
import secrets
import shutil
import subprocess
from pathlib import Path

from bidbench.errors import InputError
from bidbench.model import Frozen

PULL = "BIDBENCH_PULL"
# Where buildah finds its store, its settings and the network. A build sees only the proxies.
_VARIABLES = re.compile(
    r"PATH|HOME|USER|TMPDIR|XDG_\w+|DBUS_SESSION_BUS_ADDRESS|(BUILDAH|CONTAINERS|STORAGE)_\w+"
    r"|REGISTRY_AUTH_FILE|SSL_CERT_(FILE|DIR)|(?i:(https?|no)_proxy)"
)
_NOT_HERE = re.compile(r"image not known|could not be found locally|no such image")


class ImageSettings(Frozen):
    """What an image says besides its files."""

    env: dict[str, str] = {}
    workdir: str = "/"
    user: str = ""


def require_buildah() -> None:
    if shutil.which("buildah") is None:
        raise InputError("Images are built by buildah. Install the packages buildah and uidmap.")


def build(dockerfile: Path, root: Path, limit_s: float) -> ImageSettings:
    """Only the last state of the files is kept, since an earlier layer can hold an answer."""
    require_buildah()
    tag, archive = f"localhost/bidbench-{secrets.token_hex(8)}", root.with_suffix(".tar")
    pull = "missing" if os.environ.get(PULL) == "1" else "never"
    options = [f"--pull={pull}", "--network=host", f"--tag={tag}"]
    options += [f"--output=type=tar,dest={archive}", f"--file={dockerfile}"]
    try:
        run_tool("buildah", "build", *options, dockerfile.parent, limit_s=limit_s)
    except InputError as error:
        if pull == "never" and _NOT_HERE.search(str(error)):
            raise InputError(
                f"{str(error).splitlines()[-1].removeprefix('Error: ')}. Fetch that image with "
                f"`buildah pull`, or set {PULL}=1 to let bidbench do so."
            ) from None
        raise
    try:
        config = json.loads(run_tool("buildah", "inspect", "--type=image", tag))["OCIv1"]["config"]
    finally:
        run_tool("buildah", "rmi", tag)
    root.mkdir()
    # A sandbox has one user, who must own every file.
    unpack = ["--no-same-owner", "--same-permissions", "--anchored", "--exclude=dev/*"]
    run_tool("tar", "-x", *unpack, "-f", archive, "-C", root)
    run_tool("chmod", "-R", "u+rX,ug-s", root)
    archive.unlink()
    return ImageSettings(
        env=dict(line.partition("=")[::2] for line in config.get("Env") or ()),
        workdir=os.path.normpath("/" + config.get("WorkingDir", "").lstrip("/")),
        user=config.get("User", ""),
    )


def run_tool(*argv: str | Path, limit_s: float | None = None) -> str:
    env = {name: value for name, value in os.environ.items() if _VARIABLES.fullmatch(name)}
    # Unlike a kill from here, `timeout` reaches the steps of a build too.
    limit = ["timeout", "--kill-after=10", f"{limit_s:g}"] if limit_s else []
    done = subprocess.run([*limit, *argv], env=env, stdin=subprocess.DEVNULL, capture_output=True)
    if limit_s and done.returncode == 124:
        raise InputError(f"it took more than {limit_s:g} s. Raise setup_s in the case's [limits].")
    if done.returncode:
        said = (done.stdout[-1000:] + done.stderr[-1000:]).decode(errors="replace").strip()
        raise InputError(f"{argv[0]} failed. Its output ended:\n{said}")
    return done.stdout.decode(errors="replace")
