"""Stands in for the judge. Its decisions are seeded by chance, and say nothing of any answer."""

import json
import random

from bidbench.grading.text.grader import NO_ANSWER
from bidbench.simulator.script import Reply, SeenRequest

_MET = 0.9


def chance_judge(exchange: SeenRequest) -> Reply:
    said = "\n".join(exchange.asked.said)
    shown, _ = json.JSONDecoder().raw_decode(said, said.index('{\n "rubric"'))
    rng, tried = random.Random(exchange.label), shown["conversation"][-1]["text"] != NO_ANSWER
    rulings = [
        {"number": one["number"], "reason": "Simulated.", "met": tried and rng.random() < _MET}
        for one in shown["criteria"]
    ]
    text = json.dumps({"criteria": rulings})
    return Reply(text, prompt_tokens=exchange.size_bytes // 4, output_tokens=len(text) // 4)
