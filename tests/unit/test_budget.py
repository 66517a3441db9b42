"""The tables in docs/reference/jobs.md, on a clock of the test's own."""

import math

import pytest

from operators_installer.job.budget import Exit, InsideOnePod, JobState, OnePodEach


def run_out(budget, under_way=False, progress_at=(), limit=10_000):
    """Returns when and how the budget ended, and the attempts that it announced."""
    now, attempts, pending = 0.0, [], list(progress_at)
    while now < limit:
        progressed = bool(pending) and now >= pending[0] and bool(pending.pop(0))
        tick = budget.tick(now, under_way, progressed)
        if tick.ending:
            return round(now, 6), tick.ending.code, attempts
        attempts += [(now, tick.attempt)] if tick.attempt else []
        now = min([tick.until, *pending])
    return None, None, attempts


def test_ten_windows_without_a_deadline_end_inside_helms_timeout():
    end, code, attempts = run_out(InsideOnePod(0, 10, None))
    assert (end, code) == (280, Exit.GAVE_UP)
    assert [start for start, _ in attempts[:5]] == [0, 5, 15, 35, 70]
    assert [each.label for _, each in attempts] == [f"Attempt ({n} of 10)" for n in range(1, 11)]


@pytest.mark.parametrize(("deadline", "end"), [(None, 380), (120, 120)])
def test_progress_restarts_the_count_but_moves_no_deadline(deadline, end):
    assert run_out(InsideOnePod(0, 10, deadline), progress_at=[100])[0] == end


@pytest.mark.parametrize(
    ("retries", "deadline", "end", "count"), [(3, 100, 100, 3), (0, 60, 60, 1), (0, None, 5, 1)]
)
def test_windows_share_the_deadline(retries, deadline, end, count):
    ended, _, attempts = run_out(InsideOnePod(0, retries, deadline))
    assert (ended, len(attempts)) == (end, count)


def test_deadline_of_zero_never_ends():
    end, _, attempts = run_out(InsideOnePod(0, 2, 0))
    assert (end, attempts[2][1].label) == (None, "Attempt (3, no limit)")


def pod(deadline=None, failed=0, job_ends=math.inf, step=225):
    return OnePodEach(0, 10, step, deadline, lambda: JobState(failed, 3, job_ends))


@pytest.mark.parametrize(
    ("budget", "options", "ending"),
    [
        (pod(), {}, (10, Exit.NOT_YET)),
        (pod(deadline=0), {}, (10, Exit.NOT_YET)),
        (pod(), {"under_way": True}, (225, Exit.NOT_YET)),
        (pod(), {"under_way": True, "progress_at": [200]}, (425, Exit.NOT_YET)),
        (pod(step=0), {"under_way": True}, (10, Exit.NOT_YET)),
        (pod(failed=3), {}, (10, Exit.GAVE_UP)),
        (pod(600, job_ends=100), {"under_way": True}, (92, Exit.GAVE_UP)),
        (pod(600, job_ends=100), {}, (10, Exit.NOT_YET)),
        (pod(600, failed=2, job_ends=60), {}, (52, Exit.GAVE_UP)),  # the next pod would come too late
        (OnePodEach(0, 10, 225, None, lambda: None), {}, (10, Exit.NOT_YET)),
    ],
)
def test_one_pod_for_each_attempt(budget, options, ending):
    assert run_out(budget, **options)[:2] == ending


def test_flapping_between_kinds_of_wait_gains_no_time():
    budget = pod()
    assert next(now for now in range(1000) if budget.tick(now, now % 2 == 0, False).ending) <= 21
