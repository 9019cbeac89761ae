import tempfile
from pathlib import Path

from bidbench.gateway.masking import PathMask
from bidbench.ledger.events import Request, Response, Stop
from bidbench.paths import masked

HOME = f"{Path(tempfile.gettempdir()).resolve()}/bidbench-{'a' * 20}"


def test_a_clis_words_are_masked_in_every_request_and_later_texts_stay_exact():
    mask, own, result = PathMask(), f"Your folder is {HOME}.", f"{HOME} has 3 files"
    first = mask.event(Request(1, "main", "/", {"messages": [own]}))
    second = mask.event(Request(2, "main", "/", {"messages": [own, result]}))
    assert first.body == {"messages": [f"Your folder is $TMPDIR/bidbench-{'a' * 20}."]}
    assert second.body == {"messages": [*first.body["messages"], result]}


def test_a_cli_that_asks_again_in_other_words_is_masked_too():
    mask = PathMask()
    mask.event(Request(1, "main", "/", {"system": f"Your folder is {HOME}."}))
    mask.event(Response(1, 400, {}, "No system messages."))
    again = mask.event(Request(2, "main", "/", {"user": f"<note>Your folder is {HOME}.</note>"}))
    assert "Your folder is $TMPDIR/" in again.body["user"]


def test_an_error_names_no_folder_of_the_user(monkeypatch):
    monkeypatch.setenv("HOME", "/home/alice")
    stop = Stop("cli_exited", {"exit_code": 1, "said": "at file:///home/alice/cli.js:1"})
    assert PathMask().event(stop).facts == {"exit_code": 1, "said": "at file://$HOME/cli.js:1"}


def test_an_error_names_no_folder_of_the_run():
    said = masked("No space left: '/mnt/alice/run/evidence'", Path("/mnt/alice/run"))
    assert said == "No space left: '$RUN/evidence'"
