"""Times each offline command at the usual size and at ten times that, on a simulated campaign."""

import csv
import random
import shutil
import time
from datetime import date, timedelta
from hashlib import sha256

from benchmarks.stage import stage
from bidbench.ledger.blobs import BLOBS
from bidbench.ledger.events import Aside, Entry
from bidbench.ledger.evidence import Encoder
from bidbench.ledger.extension import order_of_attempts
from bidbench.ledger.folder import RunFolder, case_file, evidence_file
from bidbench.ledger.records import Opened, Started
from bidbench.ledger.writer import create_run, take_run


def inflate(source, path, times):
    """A run with more repeats, each a copy of the evidence of a real one."""
    run = RunFolder(source)
    repeats = run.manifest.config.repeats
    config = run.manifest.config.model_copy(update={"repeats": repeats * times})
    order = tuple(order_of_attempts(config, list(run.cases)))
    manifest = run.manifest.model_copy(update={"config": config, "schedule": order})
    originals = {slot[1:]: run.finished[slot.id] for slot in run.schedule.slots.values()}
    files = manifest.case_files.items()
    create_run(path, manifest, {id: run.read(case_file(id), digest) for id, digest in files})
    shutil.copytree(source / BLOBS, path / BLOBS)
    with take_run(path) as (inflated, ledger):
        ledger.append(run.of_kind(Opened)[0])
        for slot in inflated.schedule.slots.values():
            record = originals[slot.setting, slot.case, (slot.repeat - 1) % repeats + 1]
            file = evidence_file(slot.id)
            ledger.append(Started(attempt=slot.id))
            # The audit refuses exact copies, so each gets a last event of its own.
            mark = Encoder().line(Entry(1e6, "agent", Aside("GET", f"/{slot.id}")))
            (path / file).write_bytes(data := run.read(record.file, record.sha256) + mark)
            own = {"attempt": slot.id, "file": file, "sha256": sha256(data).hexdigest()}
            ledger.append(record.model_copy(update=own))


def tabulation(path, contracts):
    """A fictional agency's bids, 400 rows a contract."""
    rng = random.Random(0)
    with path.open("w", newline="") as file:
        rows = csv.writer(file)
        file.write("letting_date,contract,county,vendor,description,unit,quantity,unit_price\r\n")
        for number in range(contracts):
            day = date(2021, 1, 4) + timedelta(weeks=number * 200 // contracts)
            county, items = rng.randrange(12), rng.sample(range(300), 100)
            for vendor in rng.sample(range(county * 3, county * 3 + 9), 4):
                for item in items:
                    price = round((item + 5) * rng.uniform(0.7, 1.4), 2)
                    head = [day, f"C{number}", f"County {county}", f"Firm {vendor}"]
                    rows.writerow([*head, f"Item {item}", "Ft", 10 + (item * number) % 900, price])


def main():
    with stage() as (bench, _):

        def seconds(*args):
            began = time.monotonic()
            bench(*args)
            return time.monotonic() - began

        campaign_s = seconds("run", "--simulate", "--out", "run1")
        inflate(bench.folder / "run1", bench.folder / "run10", 10)
        for size in (1, 10):
            tabulation(bench.folder / f"bids{size}.csv", 250 * size)
        commands = [
            "generate --seed 2 --variants {} --out suite{}",
            "lint --suite suite{}",
            "grade run{}",
            "audit run{}",
            "report run{}",
            "export run{} --format jsonl",
            "export run{} --format atif --out atif{}",
            "forecast build bids{}.csv --cutoff 2023-12-31 --out forecasts{}",
        ]
        print("Simulated provider. Usual size: 630 attempts, 42 cases or 100,000 rows.")
        print(f"{'':32}{'of the campaign':>16}{'at ten times':>16}")
        for command in commands:
            usual_s, large_s = (seconds(*command.replace("{}", n).split()) for n in ("1", "10"))
            name = " ".join(w for w in command.split() if w.isalpha() and w != "build")
            print(f"{name:32}{usual_s / campaign_s:16.2%}{large_s / usual_s:14.1f} x", flush=True)


if __name__ == "__main__":
    main()
