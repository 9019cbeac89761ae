"""What a host must prove before it takes work. It is the same for this machine and for a node."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import urlsplit

import anyio

from bidbench.controller.cluster.address import means_this_machine
from bidbench.controller.hosts import Host, HostCheck
from bidbench.controller.preflight.advice import ProbeError
from bidbench.controller.preflight.canary import require_passed
from bidbench.controller.resolve import Endpoints
from bidbench.errors import BidbenchError
from bidbench.ledger.records import Opened, now
from bidbench.ledger.writer import Ledger


@dataclass
class Admission:
    ledger: Ledger
    # The controller's record. Each node that is admitted gets one like it, with its own sandbox.
    opened: Opened
    # Files that no sandbox may read.
    private: Sequence[Path]
    _checks: dict[str | None, HostCheck] = field(default_factory=dict)
    _faults: dict[str | None, BidbenchError] = field(default_factory=dict)

    async def admit(
        self,
        hosts: Sequence[Host],
        find_endpoints: Callable[[], Awaitable[Endpoints]],
        say: Callable[[str], None],
    ) -> list[Host]:
        """The hosts that passed. Only those whose canaries pass are given a credential."""
        sealed = await self._sift(hosts, self._check)
        endpoints = await find_endpoints()
        admitted = await self._sift(sealed, lambda host: self._connect(host, endpoints))
        for line in self._left_out():
            say(line)
        return admitted

    async def _sift(
        self, hosts: Sequence[Host], step: Callable[[Host], Awaitable[None]]
    ) -> list[Host]:
        """Raises an error that names each host if none is left."""

        async def take_step(host: Host) -> None:
            try:
                await step(host)
            except BidbenchError as error:
                if host.name is None:
                    raise
                self._faults[host.name] = ProbeError(str(error)) if host.lost else error
                host.dismiss()

        async with anyio.create_task_group() as group:
            for host in hosts:
                group.start_soon(take_step, host)
        if left := [host for host in hosts if host.name not in self._faults]:
            return left
        kind = type(next(iter(self._faults.values())))
        raise kind("\n".join(["--ray: no node can take work.", *self._left_out()]))

    def _left_out(self) -> list[str]:
        return [f"Node {name} is left out: {error}" for name, error in self._faults.items()]

    async def _check(self, host: Host) -> None:
        if not host.is_local:
            self._require_reachable()
        checked = self._checks[host.name] = await host.check(self.opened.credentials, self.private)
        for result in checked.canaries:
            replace(result, node=host.name).record_in(self.ledger)
        require_passed(checked.canaries)

    async def _connect(self, host: Host, endpoints: Endpoints) -> None:
        probes = await host.connect(endpoints)
        for probed in probes:
            probed.record_in(self.ledger)
        if error := next((probed.error for probed in probes if probed.error), None):
            raise error
        if host.name:
            self.ledger.append(self._opened_on(host.name))

    def _require_reachable(self) -> None:
        """On another machine a loopback address is somebody else's, who must not get the key."""
        urls = self.opened.endpoints.values()
        local = [url for url in urls if means_this_machine(urlsplit(url).hostname or "")]
        if local or not urls:
            what = local[0] if local else "the stand-in of --simulate"
            raise ProbeError(f"it is another machine, and {what} is on this one's loopback.")

    def _opened_on(self, name: str) -> Opened:
        checked = self._checks[name]
        own = {
            "at": now(),
            "node": name,
            "platform": checked.platform,
            "sandbox": checked.backend.name,
            "sandbox_version": checked.backend.version,
            "sandbox_gaps": checked.backend.gaps,
        }
        return self.opened.model_copy(update=own)
