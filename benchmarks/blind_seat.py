"""A solver's side of a blind trial. The trial copies this file to its desk as blind.py.

blind.py next SEAT          show the request that is waiting
blind.py reply SEAT FILE    send the response in FILE, and show the next request
"""

import sys
import time
from pathlib import Path

REQUEST, REPLY = "request.txt", "reply.txt"
DONE = "===== DONE ====="
_MOST_SHOWN = 25_000
_PATIENCE_S = 500


def show(seat):
    end = time.monotonic() + _PATIENCE_S
    while (seat / REPLY).exists() or not (seat / REQUEST).exists():
        if time.monotonic() > end:
            sys.exit("No request has come yet. Run `next` again.")
        time.sleep(0.2)
    text = (seat / REQUEST).read_text(encoding="utf-8")
    if len(text) > _MOST_SHOWN:
        text = f"The request has {len(text):,} characters. Read all of it in {seat / REQUEST}"
    print(text)


def write_whole(file, text):
    part = file.with_suffix(".part")
    part.write_text(text, encoding="utf-8")
    part.replace(file)


def main(command="", name="", *files):
    seat = Path(__file__).resolve().parent / name
    if (command, len(files)) not in (("next", 0), ("reply", 1)) or not (name and seat.is_dir()):
        sys.exit(__doc__)
    if files:
        if not Path(files[0]).is_file() or not (text := Path(files[0]).read_text("utf-8")).strip():
            sys.exit(f"{files[0]}: there is no such file, or it is empty.")
        if (seat / REPLY).exists() or not (seat / REQUEST).exists():
            sys.exit("No request is waiting. Run `next`.")
        if not (seat / REQUEST).read_text(encoding="utf-8").startswith(DONE):
            write_whole(seat / REPLY, text)
    show(seat)


if __name__ == "__main__":
    main(*sys.argv[1:])
