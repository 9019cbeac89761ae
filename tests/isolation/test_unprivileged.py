import importlib.util
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

NOBODY = 65534
SYSTEM_PYTHON = "/usr/bin/python3"
PACKAGES = """pytest _pytest py pluggy iniconfig packaging pygments anyio idna typing_extensions
    pydantic pydantic_core annotated_types typing_inspection"""


def copy_for_nobody(folder):
    """The checkout and its Python may lie in root's home, which nobody else can enter."""
    for name in [*PACKAGES.split(), "psutil", "platformdirs", "bidbench"]:
        origin = Path(importlib.util.find_spec(name).origin)
        if origin.name == "__init__.py":
            shutil.copytree(origin.parent, folder / name)
        else:
            shutil.copy(origin, folder)
    shutil.copytree(Path(__file__).parent, folder / "tests" / "isolation")
    subprocess.run(["chown", "-R", f"{NOBODY}:{NOBODY}", folder], check=True)


@pytest.mark.skipif(os.geteuid() != 0, reason="the other tests already ran without root")
def test_confinement_and_clean_up_hold_for_a_user_who_is_not_root(backend):
    is_recent = f"{SYSTEM_PYTHON} -c 'import tomllib'"
    if subprocess.run(is_recent, shell=True, capture_output=True).returncode:
        pytest.skip(f"needs Python 3.11 or later at {SYSTEM_PYTHON}")
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        copy_for_nobody(Path(folder))
        options = f"-q -rs -p anyio.pytest_plugin --import-mode=importlib -k {backend.name}"
        files = ["tests/isolation/test_confinement.py", "tests/isolation/test_lifetime.py"]
        result = subprocess.run(
            [SYSTEM_PYTHON, "-S", "-m", "pytest", *options.split(), *files],
            cwd=folder,
            env={"PATH": os.defpath, "PYTHONPATH": folder, "TMPDIR": folder},
            user=NOBODY,
            group=NOBODY,
            extra_groups=[],
            capture_output=True,
            text=True,
        )
    assert result.returncode == 0, result.stdout + result.stderr
    if " passed" not in result.stdout:
        pytest.skip(result.stdout)
