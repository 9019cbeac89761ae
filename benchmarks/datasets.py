"""Times a data set from its import to a run's first attempt, and a PDF, at two sizes."""

import json
import os
import time

from benchmarks.stage import stage
from tests.live import eventually
from tests.suite.test_documents import pdf, table

ROWS, PAGES = 1000, 20


def write_inputs(folder, size):
    rows = ({"q": f"What is {n} times 7?", "a": n * 7} for n in range(ROWS * size))
    (folder / f"rows{size}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    public, private = (
        folder / f"pdf{size}" / half / "one" for half in ("cases", "graders_private")
    )
    public.mkdir(parents=True)
    private.mkdir(parents=True)
    pdf(public / "a.pdf", *[table([0, 1, 2, 3])] * (PAGES * size))
    (public / "case.toml").write_text('prompt = "Price?"\nanswer = "text"\nsources.doc = "a.pdf"')
    (private / "expected.txt").write_text("2.15")


def main():
    with stage() as (bench, _):

        def until_first_attempt(args):
            ledger, process = bench.folder / args[-1] / "ledger.jsonl", bench.start(*args)
            eventually(lambda: ledger.exists() and b'"started"' in ledger.read_bytes(), 600)
            process.terminate()
            bench.wait(process, code=3)

        def seconds(command):
            """Of the clock and of the processor."""
            args, before = command.split(), os.times()
            began = time.monotonic()
            until_first_attempt(args) if args[0] == "run" else bench(*args)
            return time.monotonic() - began, sum(os.times()[2:4]) - sum(before[2:4])

        for size in (1, 10):
            write_inputs(bench.folder, size)
        commands = {
            "import dataset": "import dataset rows{}.jsonl --prompt q --answer a --out suite{}",
            "lint": "lint suite{}",
            "run, to its first attempt": "run --suite suite{} --simulate --repeats 1 --out run{}",
            "the same with --limit 10": "run --suite suite{} --simulate --limit 10 --out few{}",
            "grade": "grade run{}",
            "audit": "audit run{}",
            "lint of a PDF": "lint pdf{}",
            "the same, once it is cached": "lint pdf{}",
        }
        print(f"Simulated provider. Usual size: {ROWS:,} rows or {PAGES} pages.")
        print(f"{'':30}{'seconds':>10}{'of CPU':>10}{'at ten times':>14}{'of CPU':>10}")
        for name, command in commands.items():
            usual, large = (seconds(command.replace("{}", size)) for size in ("1", "10"))
            print(f"{name:30}{usual[0]:10.1f}{usual[1]:10.1f}{large[0]:14.1f}{large[1]:10.1f}")


if __name__ == "__main__":
    main()
