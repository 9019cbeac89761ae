import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import anyio
import pytest

from bidbench.isolation import SandboxError
from bidbench.isolation.channel import Channel
from bidbench.isolation.forkserver.handover import hand_over, receive_sockets, send_sockets


@pytest.fixture
def pair():
    with ExitStack() as opened:
        yield lambda: [opened.enter_context(end) for end in socket.socketpair()]


def take(link):
    _, (received,) = receive_sockets(link)
    with received:
        received.send(b"here")


def test_a_socket_that_was_handed_over_works(pair):
    (sender, receiver), (kept, given) = pair(), pair()
    with ThreadPoolExecutor() as pool:
        pool.submit(take, receiver)
        assert hand_over(sender, [given])
    assert kept.recv(4) == b"here"


def test_a_receiver_that_leaves_without_a_receipt_is_noticed(pair):
    (sender, receiver), (_, given) = pair(), pair()
    receiver.shutdown(socket.SHUT_WR)
    assert not hand_over(sender, [given])


def test_a_sender_that_leaves_its_receipt_unread_has_simply_gone(pair):
    (sender, receiver), (_, given) = pair(), pair()
    send_sockets(sender, [given])
    take(receiver)
    sender.close()
    assert receive_sockets(receiver) == (b"", [])


@pytest.mark.anyio
async def test_the_receipt_of_a_cancelled_call_does_not_count_for_the_next(pair):
    (sender, receiver), (_, given) = pair(), pair()
    with closing(Channel(sender)) as channel:
        async with anyio.create_task_group() as group:
            group.start_soon(channel.hand_over, [given])
            await anyio.wait_readable(receiver)
            group.cancel_scope.cancel()
        _, (received,) = receive_sockets(receiver)
        received.close()
        receiver.shutdown(socket.SHUT_WR)
        with pytest.raises(SandboxError, match="has ended"):
            await channel.hand_over([given])
