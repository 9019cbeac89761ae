"""`python -m bidbench.simulator RUN [SUITE]` prints its URL, and serves until it is killed.

It is a process of its own because it reads the private side of the suite.
"""

import sys
from pathlib import Path

import anyio

from bidbench.errors import BidbenchError
from bidbench.ledger.folder import RunFolder
from bidbench.simulator.campaign import RunPlayer
from bidbench.simulator.server import serve
from bidbench.text import printable


async def _main(run: Path, suite: Path | None) -> None:
    async with serve(RunPlayer(RunFolder(run), suite)) as url:
        print(url, flush=True)
        await anyio.sleep_forever()


if __name__ == "__main__":
    try:
        anyio.run(_main, Path(sys.argv[1]), Path(sys.argv[2]) if sys.argv[2:] else None)
    except BidbenchError as error:
        sys.exit(printable(str(error)))
