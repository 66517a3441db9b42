"""The Job rides out a bad network and a bad API server, on both transports."""

import collections
import json
import signal
import threading
import time
from urllib.parse import urlencode

import pytest

from tests.cluster import wait_until
from tests.support.job_process import IDLE_JOBS, JobProcess
from tests.support.proxy import Exchange
from tests.support.site import HOPS, deadline, linear

both_transports = pytest.mark.parametrize("transport", ["stdlib", "client"])


def cut_short(exchange):
    with exchange.upstream() as response:  # a write takes effect, and the Job does not hear of it
        exchange.begin(response.status)
        exchange.chunk(b'{"metadata": {"na')
    exchange.reset()


def stall_in_the_body(exchange):
    exchange.begin()
    exchange.chunk(b'{"items": [')
    exchange.stall()


def expire(exchange):
    exchange.answer(200, {"type": "ERROR", "object": {"kind": "Status", "code": 410, "message": "too old"}})


def one_item_a_page(exchange):
    if "limit" in exchange.query:
        exchange.path = f"{exchange.path.partition('?')[0]}?{urlencode({**exchange.query, 'limit': 1})}"
    exchange.forward()


def faults():
    """What each kind of request meets, in turn, before it gets through."""
    errors = [
        lambda exchange: exchange.answer(500),
        lambda exchange: exchange.answer(429, **{"Retry-After": "1"}),
        Exchange.reset,
        lambda exchange: exchange.answer(503, "<html>not JSON</html>"),
        cut_short,
    ]
    return {
        ("list", "subscriptions"): [Exchange.stall, *errors],
        ("list", "installplans"): [stall_in_the_body, *errors],
        ("list", "packagemanifests"): errors[:3],
        ("watch", "subscriptions"): [expire, lambda exchange: exchange.answer(410), *errors],
        ("watch", "installplans"): [cut_short, expire, *errors],
        ("watch", "clusterserviceversions"): [expire, cut_short],
        ("write", "installplans"): [lambda exchange: exchange.answer(409), *errors],
        ("write", "subscriptions"): [lambda exchange: exchange.answer(409)],
        ("write", "events"): [cut_short],
    }


@both_transports
def test_upgrade_through_every_fault(site, release, proxy, transport):
    site.add_catalog(linear("demo"))
    release.apply(site.operator("demo", "1.0.0"))
    release.apply(site.operator("demo", "1.2.0", **HOPS, **deadline(190)), **IDLE_JOBS)
    waiting = collections.defaultdict(list, faults())

    def next_fault(exchange):
        kind = "watch" if exchange.is_watch else "write" if exchange.is_write else "list"
        queue = waiting[kind, exchange.resource]
        (queue.pop(0) if queue else one_item_a_page)(exchange)

    proxy.fault = next_fault
    # The Job waits while the Subscription has another pin, which gives every watch time for its faults.
    site.api.patch("Subscription", "demo", site.namespace, {"spec": {"startingCSV": "demo.v1.0.0"}})
    approver = JobProcess(site, "approver", proxy=proxy, transport=transport).start()
    watches = [queue for (kind, _), queue in waiting.items() if kind == "watch"]
    wait_until(lambda: not any(watches), "the watches' faults", timeout=100)
    site.api.patch("Subscription", "demo", site.namespace, {"spec": {"startingCSV": "demo.v1.2.0"}})
    assert approver.finish() == 0
    assert JobProcess(site, "verifier", proxy=proxy, transport=transport).run() == 0

    site.assert_running("demo.v1.2.0")
    assert site.approved_csvs() == {"demo.v1.0.0", "demo.v1.1.0", "demo.v1.2.0"}
    assert {kind: len(queue) for kind, queue in waiting.items() if queue} == {}
    assert any("continue=" in path for _, path, _ in proxy.seen)
    for _, path, body in proxy.writes():
        if "installplans" in path:
            patch = json.loads(body)
            assert (patch["spec"], list(patch["metadata"])) == (
                {"approved": True},
                ["resourceVersion", "annotations"],
            )


@both_transports
def test_rotated_token_and_restarted_api_server(site, release, proxy, transport):
    release.apply(site.operator("demo", "1.0.0"), **IDLE_JOBS)
    job = (
        JobProcess(site, "approver", proxy=proxy, transport=transport).start().await_log("CatalogUnavailable")
    )
    token = job.rotate_token()

    def only_the_new_token(exchange):
        exchange.forward() if exchange.headers["Authorization"].endswith(token) else exchange.answer(401)

    proxy.fault = only_the_new_token
    site.cluster.restart_apiserver(down_seconds=1)
    site.add_catalog(linear("demo", 1))
    assert job.finish() == 0
    assert site.approved_csvs() == {"demo.v1.0.0"}


def test_watches_that_go_silent_are_found_out(site, release, proxy):
    def silent_watches(exchange):
        if not exchange.is_watch:
            return exchange.forward()
        exchange.begin()
        exchange.stall()

    proxy.fault = silent_watches
    release.apply(site.operator("demo", "1.0.0"), **IDLE_JOBS)
    job = JobProcess(site, "approver", proxy=proxy).start().await_log("Attempt")
    site.add_catalog(linear("demo", 1))
    assert job.finish() == 0
    assert "Attempt (10 of 10)" not in job.log


def test_pin_that_is_lowered_behind_a_silent_watch_is_still_honoured(site, release, proxy):
    def silent_subscriptions(exchange):
        if not (exchange.is_watch and exchange.resource == "subscriptions"):
            return exchange.forward()
        exchange.begin()
        exchange.stall()

    proxy.fault = silent_subscriptions
    release.apply(site.operator("demo", "1.1.0"), **IDLE_JOBS)
    earlier = JobProcess(site, "approver", proxy=proxy).start().await_log("Attempt")
    earlier.process.send_signal(signal.SIGSTOP)
    site.add_catalog(linear("demo"))
    site.await_pending("demo.v1.1.0")
    release.apply(site.operator("demo", "1.0.0"), **IDLE_JOBS)

    earlier.process.send_signal(signal.SIGCONT)
    earlier.await_log("PinChanged")
    assert site.approved_csvs() == set()


@both_transports
def test_sigterm_ends_it_with_the_diagnosis_even_if_the_server_is_silent(site, release, proxy, transport):
    release.apply(site.operator("demo", "1.0.0"), **IDLE_JOBS)
    job = (
        JobProcess(site, "approver", proxy=proxy, transport=transport).start().await_log("CatalogUnavailable")
    )
    stalled = threading.Event()
    proxy.fault = lambda exchange: (stalled.set(), exchange.stall())
    wait_until(stalled.is_set, "a request to hang")
    time.sleep(0.2)

    job.process.terminate()
    assert job.finish() == 1
    assert job.termination_log.read_text().startswith("CatalogUnavailable: ")
    assert job.log.endswith("Stopped by SIGTERM.\n")
