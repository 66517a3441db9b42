"""Versions, ranges, durations, and JSON that arrives in pieces."""

import itertools
import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from operators_installer.cli.values.durations import parse_duration
from operators_installer.kube import json_stream
from operators_installer.olm.versions import in_range, parse_version, range_between, version_in_name

seeded = settings(derandomize=True, database=None, deadline=None)
numbers = st.integers(0, 9999)
identifiers = st.lists(numbers.map(str) | st.sampled_from(["rc", "hotfix", "a-b", "Z"]), max_size=3).map(
    ".".join
)
versions = st.builds(
    lambda a, b, c, pre: f"{a}.{b}.{c}" + (pre and f"-{pre}"), *[st.integers(0, 2)] * 3, identifiers
)
near_misses = st.text() | st.text("0123456789.-+vhmsx \n²٣")


def test_precedence_is_semvers():
    ascending = "1.0.0-1 1.0.0-alpha 1.0.0-alpha.2 1.0.0-alpha.11 1.0.0-alpha.b 1.0.0-beta 1.0.0 1.2.0 1.10.0"
    for lower, higher in itertools.combinations(map(parse_version, ascending.split()), 2):
        assert lower < higher


@seeded
@given(versions)
def test_version_reads_back_and_ignores_build_metadata(text):
    assert str(parse_version(text)) == text
    assert parse_version(f"v{text}+build.5") == parse_version(text) == version_in_name(f"an-operator.v{text}")


@seeded
@given(near_misses)
def test_any_text_is_a_version_or_none(text):
    for version in parse_version(text), version_in_name(text):
        assert version is None or parse_version(str(version)) == version
    assert in_range(parse_version("1.0.0"), text) in (True, False, None)


@pytest.mark.parametrize(
    "text", ["", "1", "1.2", "1.2.3.4", "1.2.3-", "1.2.3\n", "1.2.٣", "1.2." + "9" * 5000]
)
def test_not_a_version(text):
    assert parse_version(text) is None


@seeded
@given(*[versions.map(parse_version)] * 3)
def test_guards_range_means_above_and_up_to(above, up_to, version):
    for candidate in version, above, up_to:
        assert in_range(candidate, range_between(above, up_to)) == (above < candidate <= up_to)


def test_range_that_olm_would_misread_is_not_offered():
    assert range_between(None, parse_version("1.0.0-rc.x1")) is None
    assert in_range(parse_version("1.0.0"), ">=1.x") is True
    assert in_range(parse_version("3.0.0"), ">=1.0.0 <2.0.0 || 3.0.0") is True


@seeded
@given(*[st.none() | numbers] * 3)
def test_duration_adds_up(hours, minutes, seconds):
    parts = [(hours, "h", 3600), (minutes, "m", 60), (seconds, "s", 1)]
    total = sum(count * size for count, _, size in parts if count)
    text = "".join(f"{count}{unit}" for count, unit, _ in parts if count is not None) or "0"
    assert parse_duration(text) == parse_duration(str(total)) == total


@seeded
@given(near_misses)
def test_any_text_is_a_duration_or_a_clear_error(text):
    with suppress(ValueError):
        assert parse_duration(text) >= 0
        assert set(text) <= set("0123456789hms")


@pytest.mark.parametrize("text", ["", "-1", "1.5h", "5ms", "1s1m", "1d", " 5"])
def test_not_a_duration(text):
    with pytest.raises(ValueError, match="such as 90s"):
        parse_duration(text)


documents = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=8,
)


def in_pieces(text, size):
    data = text.encode()
    return [data[start : start + size] for start in range(0, len(data), size)]


@seeded
@given(st.lists(documents, max_size=4), documents, st.integers(1, 40), st.sampled_from([None, 2]))
def test_list_is_decoded_however_it_is_split_and_never_when_cut(items, metadata, size, indent):
    text = json.dumps({"items": items, "metadata": metadata}, ensure_ascii=False, indent=indent)
    expected = [*(("items", item) for item in items), ("metadata", metadata)]
    assert list(json_stream.members(in_pieces(text, size))) == expected
    with pytest.raises(ValueError):
        list(json_stream.members(in_pieces(text[:-size], size)))


@seeded
@given(st.lists(documents, max_size=4), st.integers(1, 40))
def test_watch_is_decoded_however_it_is_split(events, size):
    text = "".join(json.dumps(event, ensure_ascii=False) + "\n" for event in events)
    assert list(json_stream.lines(in_pieces(text, size))) == events
