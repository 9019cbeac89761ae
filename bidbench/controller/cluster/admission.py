"""What a node must prove before it takes work."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import urlsplit

import anyio

from bidbench.controller import checks
from bidbench.controller.cluster import orders
from bidbench.controller.cluster.address import means_this_machine
from bidbench.controller.cluster.link import Link, NodeLostError
from bidbench.controller.conversation import Seat
from bidbench.controller.probe import ProbeError, ProbeResult
from bidbench.errors import BidbenchError
from bidbench.ledger.manifest import Manifest
from bidbench.ledger.records import Opened, now
from bidbench.ledger.writer import Ledger


@dataclass(frozen=True)
class Admission:
    manifest: Manifest
    seats: Mapping[str, Seat]
    sandbox: str
    # Files that no sandbox may read, should a node share a disk with the controller.
    private: Sequence[Path]
    ledger: Ledger
    # The controller's record. Each node that is admitted gets one like it, with its own sandbox.
    opened: Opened

    async def admit(self, links: Sequence[Link], say: Callable[[str], None]) -> list[Link]:
        """The nodes that passed. If none did, raises an error that names each."""
        faults: dict[str, BidbenchError] = {}

        async def admit_one(link: Link) -> None:
            try:
                await self._examine(link)
            except BidbenchError as error:
                link.dismiss()
                faults[link.member.name] = error

        async with anyio.create_task_group() as group:
            for link in links:
                group.start_soon(admit_one, link)
        told = [f"Node {name} is left out: {error}" for name, error in faults.items()]
        if len(faults) == len(links):
            kind = type(next(iter(faults.values())))
            kind = ProbeError if kind is NodeLostError else kind
            raise kind("\n".join(["--ray: no node can take work.", *told]))
        for line in told:
            say(line)
        return [link for link in links if link.member.name not in faults]

    async def _examine(self, link: Link) -> None:
        line, name = link.admission, link.member.name
        if not link.member.is_local:
            self._require_reachable()
        line.send(self._check())
        checked: orders.Checked = await line.receive()
        for result in checked.canaries:
            replace(result, node=name).record_in(self.ledger)
        checks.require_passed(checked.canaries)
        line.send(orders.Connect({setting: s.endpoint for setting, s in self.seats.items()}))
        probes: list[ProbeResult] = await line.receive()
        for probed in probes:
            probed.enter_in(self.ledger)
        self.ledger.append(self._opened_on(name, checked))

    def _require_reachable(self) -> None:
        """On another machine a loopback address is somebody else's, who must not get the key."""
        for seat in self.seats.values():
            if means_this_machine(urlsplit(url := seat.endpoint.url).hostname or ""):
                what = "the stand-in of --simulate" if seat.endpoint.scripted else url
                raise ProbeError(f"it is another machine, and {what} is on this one's loopback.")

    def _check(self) -> orders.Check:
        # A short answer can be found again from its digest.
        public = self.manifest.model_copy(update={"graders": {}, "schedule": ()})
        variables = {name: seat.endpoint.variable for name, seat in self.seats.items()}
        return orders.Check(public, self.sandbox, variables, [p.absolute() for p in self.private])

    def _opened_on(self, name: str, checked: orders.Checked) -> Opened:
        own = {
            "at": now(),
            "node": name,
            "platform": checked.platform,
            "sandbox": checked.backend.name,
            "sandbox_version": checked.backend.version,
            "sandbox_gaps": checked.backend.gaps,
        }
        return self.opened.model_copy(update=own)
