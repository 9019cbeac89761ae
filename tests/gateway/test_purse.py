import random

import anyio

from bidbench.gateway.purse import Purse
from bidbench.ledger.transcript import Usage
from bidbench.replay.cost import cached_usd, dearest_usd, worst_usd
from tests.live import LOW


def test_no_usage_costs_more_than_its_worst_case():
    rng = random.Random(1)
    for _ in range(2000):
        prompt, output = rng.randrange(1, 250_000), rng.randrange(40_000)
        write = rng.randint(0, prompt)
        usage = Usage(prompt, rng.randint(0, prompt - write), write, rng.randint(0, write), output)
        worst = worst_usd(prompt + rng.randrange(50_000), output + rng.randrange(9), LOW.prices)
        assert (
            (cached_usd(usage, LOW.prices) or 0) <= dearest_usd(usage, LOW.prices) <= worst + 1e-12
        )


def test_64_workers_never_pass_the_cap_and_leave_less_than_one_request_of_it():
    async def spend(purse, rng):
        while await purse.reserve(worst := rng.uniform(1, 5)):
            for _ in range(rng.randrange(5)):
                await anyio.lowlevel.checkpoint()
            purse.settle(worst, worst * rng.choice([0.01, 0.1, 0.3, 1]))

    async def main(purse, rng):
        async with anyio.create_task_group() as group:
            for _ in range(64):
                group.start_soon(spend, purse, rng)

    for seed in range(20):
        anyio.run(main, purse := Purse(100), random.Random(seed))
        assert 95 <= purse.spent_usd <= 100
