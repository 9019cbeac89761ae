import random

import pytest
from pydantic import TypeAdapter

from bidbench.errors import CheckFailedError
from bidbench.ledger.chain import Chain
from bidbench.ledger.folder import RunFolder
from bidbench.ledger.records import Closed, Paused, Record, Started
from bidbench.reasons import Reason
from tests.runs import make_run, make_suite

RECORDS = [
    Started(attempt="00001"),
    Paused(reason=Reason(code='a "quote", a\nline, \0, é and \ud800'), wait_s=0.1),
    Closed(reason=None),
]


def lines_of(records):
    chain, lines = Chain(), []
    for record in records:
        lines.append(chain.line(record))
        chain.advance(lines[-1])
    return lines


@pytest.fixture
def read(tmp_path):
    def read(data):
        (tmp_path / "ledger").write_bytes(data)
        chain = Chain()
        return TypeAdapter(list[Record]).validate_python(
            list(chain.read(tmp_path / "ledger"))
        ), chain

    return read


def test_records_come_back_as_they_were_written(read):
    data = b"".join(lines_of(RECORDS))
    records, chain = read(data)
    assert (records, chain.size, chain.torn) == (RECORDS, len(data), b"")


def test_a_change_to_any_byte_but_the_last_breaks_the_chain(read):
    data, rng = b"".join(lines_of(RECORDS)), random.Random(1)
    for at in range(len(data) - 1):
        with pytest.raises(CheckFailedError, match="breaks the hash chain"):
            read(data[:at] + bytes([data[at] ^ rng.randrange(1, 256)]) + data[at + 1 :])


def test_no_change_to_the_last_byte_passes_for_a_crash(read):
    data = b"".join(lines_of(RECORDS))
    for byte in set(range(256)) - {data[-1]}:
        assert not read(data[:-1] + bytes([byte]))[1].could_be_torn()


@pytest.mark.parametrize("order", [(1, 2), (0, 2), (0, 2, 1), (0, 1, 1, 2)])
def test_a_removed_moved_or_repeated_line_breaks_the_chain(read, order):
    lines = lines_of(RECORDS)
    with pytest.raises(CheckFailedError, match="breaks the hash chain"):
        read(b"".join(lines[number] for number in order))


@pytest.mark.parametrize("zeros", [b"", b"\0\0\0"])
def test_a_line_cut_at_any_byte_is_set_aside(read, zeros):
    first, second, _ = lines_of(RECORDS)
    for length in range(len(second)):
        records, chain = read(first + second[:length] + zeros)
        assert (records, chain.torn) == (RECORDS[:1], second[:length] + zeros)
        assert chain.could_be_torn()


def test_the_head_depends_on_every_record(read):
    other = [Started(attempt="00002"), *RECORDS[1:]]
    assert read(b"".join(lines_of(RECORDS)))[1].head != read(b"".join(lines_of(other)))[1].head


@pytest.mark.parametrize("body", [b"{}", b"[" * 5000, b"\xff", b'{"kind":"started"}'])
def test_a_well_hashed_line_that_is_no_record_is_refused(tmp_path, body):
    run = make_run(tmp_path / "run", make_suite(tmp_path / "suite"), grade=False)
    with (run.path / "ledger.jsonl").open("ab") as file:
        file.write(run.chain._framed(body))
    with pytest.raises(CheckFailedError, match=f"line {len(run.records) + 1} is not a record"):
        RunFolder(run.path)
