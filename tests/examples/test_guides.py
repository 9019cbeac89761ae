"""The README and the guides, followed as a reader would, and the links between the docs."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from bidbench.errors import InputError
from bidbench.isolation.shell import workplace_backend

ROOT = Path(__file__).parents[2]
WALKS = [ROOT / "README.md", *sorted((ROOT / "docs" / "guides").glob("*.md"))]
PAGES = [*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")]
# A here-document, or a line with those that continue it.
COMMAND = re.compile(r"^.*<<'END'\n(?s:.*?)\nEND$|^(?:.*\\\n)*.+$", re.MULTILINE)
INSTALLING_OR_A_KEY = ("make ", "export ")

PROJECT_WITH_A_FIX = """
git init -q ~/my-project && cd ~/my-project
git config user.name Reader && git config user.email reader@example.com
echo 'def double(n): return n + 2' > sums.py
git add . && git commit -qm 'Add double'
echo 'def double(n): return n * 2' > sums.py
printf '%s\n' 'import sums, unittest' 'class Test(unittest.TestCase):' \
  '    def test(self): assert sums.double(3) == 6' > test_sums.py
git add . && git commit -qm 'Make double right for numbers other than 2'
"""


def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text())


def commands(page):
    blocks = [token.content for token in tokens(page) if token.info == "sh"]
    found = [command for block in blocks for command in COMMAND.findall(block)]
    return [command for command in found if not command.startswith(INSTALLING_OR_A_KEY)]


def unpaid(command):
    """A run that would reach a provider is only planned."""
    if command.startswith("bidbench run") and not re.search("--simulate|--dry-run", command):
        return command.replace("bidbench run", "bidbench run --dry-run")
    return command


def shell(bench, command):
    path = os.pathsep.join([str(Path(sys.executable).parent), bench.env["PATH"]])
    done = subprocess.run(
        ["bash", "-ec", command],
        cwd=bench.folder,
        env=bench.env | {"PATH": path},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )
    said = f"$ {command}\n{done.stdout}{done.stderr}"
    assert done.returncode == (1 if command.endswith("# exits 1") else 0), said
    assert "Traceback" not in done.stderr, said
    return done.stdout


@pytest.mark.parametrize("page", WALKS, ids=lambda page: page.stem)
def test_a_reader_can_follow_the_page_with_no_key(bench, page):
    if "bubblewrap 0.11" in page.read_text():
        try:
            workplace_backend()
        except InputError as error:
            pytest.skip(str(error))
    shell(bench, f"cp -r '{ROOT}/examples' .")
    if "~/my-project" in page.read_text():
        shell(bench, PROJECT_WITH_A_FIX)
    printed = "".join(shell(bench, unpaid(command)) for command in commands(page))
    assert "per 100 passes" in printed
    for report in re.findall(r"then open (\S+)", page.read_text()):
        assert "Simulated" in (bench.folder / report).read_text()


def anchors(page):
    found = tokens(page)
    titles = [found[n + 1].content for n, each in enumerate(found) if each.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def test_every_link_between_the_docs_leads_somewhere():
    broken = []
    for page in PAGES:
        for token in (child for each in tokens(page) for child in each.children or ()):
            link = token.attrs.get("href") or token.attrs.get("src")
            if link and "://" not in link:
                file, _, anchor = link.partition("#")
                target = page.parent / file if file else page
                if not target.exists() or (anchor and anchor not in anchors(target)):
                    broken.append(f"{page.name}: {link}")
    assert not broken
