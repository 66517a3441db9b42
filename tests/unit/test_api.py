"""Retries above the transport, and the pod's output."""

import json

import pytest

from operators_installer.job.budget import Exit
from operators_installer.job.clock import Clock
from operators_installer.job.failures import state_for_error
from operators_installer.job.output import Output
from operators_installer.job.summary import Result, summarise
from operators_installer.kube import api
from operators_installer.olm.resources import SUBSCRIPTIONS


class Scripted:
    """A transport that gives these answers in turn, on a clock that only sleeping moves."""

    def __init__(self, monkeypatch, *answers):
        self.answers, self.paths, self.sleeps = list(answers), [], []
        monkeypatch.setattr(api.time, "sleep", self.sleeps.append)
        monkeypatch.setattr(api.time, "monotonic", lambda: sum(self.sleeps))
        self.api = api.Api(self, "a/b", lambda: 15)

    def send(self, method, path, headers, body, timeout):
        self.paths.append(path)
        self.status, self.body, self.retry_after = (
            self.answers.pop(0) if self.answers[1:] else self.answers[0]
        )
        return self

    def chunks(self, timeout):
        yield json.dumps(self.body).encode()

    def close(self):
        pass


def test_retry_after_is_honoured(monkeypatch):
    server = Scripted(monkeypatch, (429, {}, "7"), (200, {"ok": 1}, ""))
    assert server.api.get(SUBSCRIPTIONS, "x") == {"ok": 1}
    assert server.sleeps == [7]


def test_retries_end_with_the_patience(monkeypatch):
    server = Scripted(monkeypatch, (503, {"message": "away"}, ""))
    with pytest.raises(api.ApiError, match="HTTP 503: away"):
        server.api.get(SUBSCRIPTIONS, "x")
    assert 10 < sum(server.sleeps) <= 15


def test_refusal_is_not_retried_and_names_stay_text_in_the_url(monkeypatch):
    server = Scripted(monkeypatch, (403, {}, ""))
    with pytest.raises(api.ApiError):
        server.api.get(SUBSCRIPTIONS, "../x?y")
    assert server.paths == ["/apis/operators.coreos.com/v1alpha1/namespaces/a%2Fb/subscriptions/..%2Fx%3Fy"]


def test_list_starts_again_when_its_page_has_expired(monkeypatch):
    first = (200, {"items": [{"n": 1}], "metadata": {"continue": "next"}}, "")
    last = (200, {"items": [{"n": 2}], "metadata": {"resourceVersion": "9"}}, "")
    listing = Scripted(monkeypatch, first, (410, {}, ""), first, last).api.list(
        SUBSCRIPTIONS, lambda raw: raw["n"]
    )
    assert (listing.items, listing.resource_version) == ([1, 2], "9")


@pytest.mark.parametrize(
    ("status", "reason"),
    [(0, "APIUnavailable"), (401, "Unauthorized"), (403, "PermissionMissing"), (422, "RequestRejected")],
)
def test_error_has_a_reason(status, reason):
    assert state_for_error(api.ApiError(status, "", "patch", "installplans")).reason == reason


def test_last_words_are_one_line_and_fit_the_termination_message(tmp_path, monkeypatch, capfd):
    (tmp_path / "message").touch()
    monkeypatch.setenv("TERMINATION_LOG", str(tmp_path / "message"))
    (line,), last_words = summarise(
        [Result("a/b", Exit.GAVE_UP, "forged\nline \x1b[31m", "\ud800" + "é" * 5000)]
    )
    Output(Clock()).log(line)
    Output(Clock()).terminate(last_words)
    assert capfd.readouterr().out.count("\n") == 1
    assert (tmp_path / "message").read_text().startswith("forged line  [31m")
    assert len((tmp_path / "message").read_bytes()) <= 4096
