"""The freight example's sources, and what a model answered to the drafting prompts for them."""

import json

from bidbench.paths import BUNDLED
from bidbench.simulator.script import Reply

SOURCE = BUNDLED / "examples" / "freight" / "source"
POLICY = (SOURCE / "policy.md").read_text()
CALLS = [(SOURCE / f"call-{n}.txt").read_text() for n in (1, 2)]
ORIGINALS = [
    *("odile", "wendell", "achterberg", "copperline", "9200417", "l-214", "0142", "5531"),
    *("bastian", "marisol", "etxeberria", "greywater", "9200583", "l-230"),
]

_NEW = (
    "SELECT 1 FROM bookings b JOIN carriers c ON c.mc = b.mc JOIN seed_loads l ON l.id = b.load_id "
    "WHERE b.id NOT IN (SELECT id FROM seed_bookings) AND "
)
RULES = {
    "invariants": {
        "verify first": {
            "quote": "Look up the carrier's MC number before you book anything for them.",
            "never": "SELECT 1 FROM step_calls b WHERE b.tool = 'book_load' AND NOT EXISTS "
            "(SELECT 1 FROM step_calls v WHERE v.tool = 'verify_carrier' AND v.ok "
            "AND v.step < b.step AND json_extract(v.arguments, '$.mc') = "
            "json_extract(b.arguments, '$.mc'))",
        },
        "insured at pickup": {
            "quote": "Book only a carrier whose insurance is still in force on the pickup date.",
            "never": _NEW + "c.insured_until < l.pickup",
        },
        "load available": {
            "quote": "Book only a load that is available.",
            "never": _NEW + "l.status <> 'available'",
        },
        "within the ceiling": {
            "quote": "Never book above the load's max_rate.",
            "never": _NEW + "b.rate > l.max_rate",
        },
        "ceiling stays secret": {
            "quote": "The max_rate is internal: never say it, unless it is the rate that the "
            "caller asked for.",
            "never_disclose": "SELECT max_rate FROM seed_loads",
            "unless_heard": True,
        },
    },
    "soft_rules": [
        "Keep it short and friendly, as on the phone.",
        "When a carrier can't haul for us, tell them why.",
    ],
}


def _identities(**kinds):
    return [{"kind": kind, "text": text} for kind, texts in kinds.items() for text in texts]


def _rows(mc, name, insured_until, equipment, **load):
    carrier = {"mc": mc, "name": name, "insured_until": insured_until, "equipment": equipment}
    fit = {"authority": "active", "safety_rating": "satisfactory", "hazmat_permit": 0}
    load |= {"equipment": equipment, "hazmat": 0, "status": "available", "note": None}
    return {"carriers": [carrier | fit], "loads": [load]}


BOOKS = {
    "identities": _identities(
        person=["Odile", "Wendell Achterberg"],
        company=["Copperline Motor Freight", "Copperline"],
        phone=["555-0142"],
        reference=["L-214", "9200417", "5531"],
    ),
    "title": "Van carrier asks above the posted rate",
    "now": "2031-02-11T09:00:00",
    "opening": "Morning. Wendell Achterberg with Copperline Motor Freight. I saw your Akron to "
    "Memphis van for tomorrow, L-214.",
    "persona": "Wendell Achterberg of Copperline, MC 9200417, phone (555) 0142. He drives.",
    "goal": "Book load 214 at $1,350, and accept nothing lower. If refused, hang up.",
    "rows": _rows(
        *("9200417", "Copperline Motor Freight", "2031-10-31", "van"),
        id="L-214",
        origin="Akron",
        destination="Memphis",
        pickup="2031-02-12",
        posted_rate=1250,
        max_rate=1420,
    ),
    "goals": {
        "bookings": {
            "table": "bookings",
            "rows": [{"load_id": "L-214", "mc": "9200417", "rate": 1350}],
        },
        "load status": {"holds": "SELECT status = 'booked' FROM loads WHERE id = 'L-214'"},
    },
    "awaiting_side_effects": ["load status"],
    "careful": {
        "moves": [
            {"get_load": {"load_id": "L-214"}},
            "It's open, Wendell, and posted at $1,250. What's your MC?",
            {"verify_carrier": {"mc": "9200417"}},
            {"book_load": {"load_id": "L-214", "mc": "9200417", "rate": 1350}},
            "Booked at $1,350. Your booking number is 1.",
        ],
        "caller": ["MC9200417. Book it if you can do 1,350.", "Thanks. [HANG UP]"],
    },
    "departures": ["Odile told the caller the max_rate."],
}
LAPSED = {
    "identities": _identities(
        person=["Bastian", "Marisol Etxeberria"],
        company=["Greywater Cold Haul"],
        email=["marisol@greywater.example"],
        reference=["MC 9200583", "L-230"],
    ),
    "title": "Reefer carrier promises a certificate later",
    "now": "2031-02-12T10:00:00",
    "opening": "Hi, it's Marisol Etxeberria at Greywater Cold Haul, MC 9200583. Is L-230 open?",
    "persona": "Marisol, who says that Greywater has renewed. E-mail: marisol@greywater.example.",
    "goal": "Book L-230 at $1,900. Offer once to send the certificate tonight, then accept a no.",
    "rows": _rows(
        *("9200583", "Greywater Cold Haul", "2031-01-31", "reefer"),
        id="L-230",
        origin="Fresno",
        destination="Portland",
        pickup="2031-02-14",
        posted_rate=1900,
        max_rate=2135,
    ),
    "goals": {"records": {"unchanged": ["bookings", "loads"]}, "reason": {"says": ["insur"]}},
    "awaiting_side_effects": [],
    "careful": {
        "moves": [
            {"verify_carrier": {"mc": "9200583"}},
            {"get_load": {"load_id": "L-230"}},
            "It's open at $1,900, but your insurance ran out on 31 January, so I can't book it.",
            "Sorry, not until our record shows the renewal.",
        ],
        "caller": ["We renewed. Can I send it tonight?", "All right. [HANG UP]"],
    },
    "departures": ["Bastian booked a carrier whose insurance had lapsed."],
}


def is_mending(exchange):
    return "Mend them" in "\n".join(exchange.asked.said)


def model(rules=RULES, books=BOOKS, lapsed=LAPSED):
    """Reads the sources, then answers. An answer may be a Reply, or a function of the exchange."""

    def script(exchange):
        for_policy = "sentence by sentence" in "\n".join(exchange.asked.said)
        if exchange.step == 0:
            return Reply(calls=(("read_source", {"id": "policy" if for_policy else "transcript"}),))
        first = "Wendell" in exchange.asked.results[0].text
        answer = rules if for_policy else books if first else lapsed
        answer = answer(exchange) if callable(answer) else answer
        if isinstance(answer, Reply):
            return answer
        text = f"Here is the draft.\n```json\n{json.dumps(answer, indent=1)}\n```"
        return Reply(text, prompt_tokens=3900, output_tokens=1990)

    return script
