import json
import random
from contextlib import suppress

import pytest

from bidbench.ledger import events
from bidbench.ledger.events import Entry
from bidbench.ledger.evidence import MAX_DEPTH, Encoder, TooDeepError, decode, encode
from bidbench.shapes import MalformedError

TEXTS = [
    *("", "a", "changes", "\n", "\0", "\0\0", "\0" + "0", "\0" + "1", "\ud800", "é\u2028😀"),
    *("x" * 199, "x" * 200, "y" * 300, "\0" + "z" * 198, "\0" + "z" * 199, "\0" * 201),
    *("\0#" + "0" * 64, "b" * 4096, "\0\ud800" * 2048),
]


def some_json(rng, depth=3):
    if depth and rng.random() < 0.5:
        items = [some_json(rng, depth - 1) for _ in range(rng.randrange(4))]
        return items if rng.random() < 0.5 else {rng.choice(TEXTS): item for item in items}
    return rng.choice([*TEXTS, None, True, False, 0, 1, 1.0, 0.0, -0.0, 10**30])


def some_entries(rng):
    body = {}
    for number in range(25):
        key, text = rng.choice("abc"), rng.choice(TEXTS)
        old = body[key] if isinstance(body.get(key), list) else []
        grown = [*old[: rng.randrange(len(old) + 2)], some_json(rng)]
        kept = {name: value for name, value in body.items() if rng.random() < 0.9}
        body = kept | {key: rng.choice([grown, grown, some_json(rng)])}
        event = rng.choice(
            [
                *[events.Request(number, rng.choice(["main", "other"]), text, body)] * 6,
                events.Request(1, "main", text, some_json(rng)),
                events.Prompt(text, [rng.choice(TEXTS)]),
                events.Response(1, 500, {text: text}, text),
                events.Frame(1, text),
                events.ToolResult(text, text, False, {text: some_json(rng)}),
                events.State(text, {text: [{"changes": some_json(rng)}]}),
                events.Stop("cli_failed", {"said": text}),
            ]
        )
        yield Entry(number / 7, rng.choice(["agent", "caller"]), event)


def request(body):
    return Entry(0.0, "agent", events.Request(1, "main", "/", body))


def test_any_events_come_back_exactly():
    for seed in range(300):
        entries = list(some_entries(random.Random(seed)))
        # As text, since Python holds 1, 1.0 and True equal, and ignores the order of keys.
        assert repr(list(decode(encode(entries)))) == repr(entries)


def test_they_come_back_the_same_with_the_longest_texts_in_blobs():
    blobs = []

    def store(text):
        blobs.append(text)
        return str(len(blobs) - 1)

    for seed in range(100):
        entries = list(some_entries(random.Random(seed)))
        data = b"".join(map(Encoder(store).line, entries))
        assert repr(list(decode(data, lambda name: blobs[int(name)]))) == repr(entries)
    assert {len(text) for text in blobs} == {4096}


def test_values_that_only_python_holds_equal_stay_apart():
    entries = [request({"a": value, "b": [value]}) for value in (1, 1.0, True, 0.0, -0.0, False)]
    assert repr(list(decode(encode(entries)))) == repr(entries)


def test_no_part_of_a_conversation_is_stored_twice():
    messages, entries = [], []
    for turn in range(8):
        result = f"<source {turn}>" + "," * 5000
        messages = [*messages, {"content": f"<short {turn}>"}, {"content": result}]
        entries.append(Entry(0.0, "agent", events.ToolResult("id", result, False, {})))
        entries.append(request({"system": "<system>", "messages": messages}))
    data = encode(entries)
    marks = ["<system>", *(f"<{kind} {n}>" for kind in ("source", "short") for n in range(8))]
    assert {data.count(mark.encode()) for mark in marks} == {1}
    assert len(data) < 8 * 5500


def test_a_file_cut_at_any_byte_gives_the_events_before_the_cut():
    entries = list(some_entries(random.Random(0)))[:4]
    data = encode(entries)
    for length in range(0, len(data), 1 + len(data) // 3000):
        assert list(decode(data[:length])) == entries[: data[:length].count(b"\n")]


def test_a_hole_that_a_power_cut_left_ends_the_events():
    entries = list(some_entries(random.Random(0)))
    data, whole = encode(entries), len(encode(entries[:3]))
    assert list(decode(data[: whole + 5] + bytes(9) + data[whole + 14 :])) == entries[:3]


def test_damage_is_never_anything_worse_than_a_malformed_line():
    rng, refused = random.Random(2), 0
    lines = encode(some_entries(rng)).splitlines()
    for _ in range(400):
        parts = json.loads(rng.choice(lines))
        target = rng.choice([parts, parts[3], parts[3].get("changes") or parts])
        keys = list(target) if isinstance(target, dict) else range(4)
        target[rng.choice(keys)] = some_json(rng)
        refused += 1
        with suppress(MalformedError):
            list(decode(b"\n".join([*lines, json.dumps(parts).encode(), b""])))
            refused -= 1
    assert refused > 200


def test_an_event_is_either_readable_or_refused_without_harm_to_later_ones():
    encoder, long, written, data = Encoder(), "x" * 300, [], b""
    for depth in (900, 480, MAX_DEPTH, MAX_DEPTH - 10):
        entry = request({"text": long, "deep": json.loads("[" * depth + "]" * depth)})
        if depth >= MAX_DEPTH:
            with pytest.raises(TooDeepError):
                encoder.line(entry)
        else:
            written.append(entry)
            data += encoder.line(entry)
    assert list(decode(data)) == written
