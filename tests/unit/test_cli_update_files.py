"""`update` keeps a pin's keys in one file, and changes nothing else about any file."""

import json
import os
import struct

import pytest

from operators_installer.cli.values import edits
from tests.unit.repository import pinned
from tests.unit.test_cli_update import BY_MINOR, LINEAR

COMMON = json.dumps({"operators": {"a": pinned("a", "1.0.0", channel="4.9")}})
ALONE = """\
operators:
- {name: a, source: catalog, sourceNamespace: olm, installPlanApproval: Manual, csv: a.v1.0.0}
"""


def update_overlay(repository, overlay, common=COMMON):
    """The overlay afterwards, and the proposal. The file that other clusters share must not change."""
    repository.offer(BY_MINOR)
    repository.values.write_text(common)
    file = repository.folder / "dev.yaml"
    file.write_bytes(overlay.encode())
    result = repository.run("update", "-f", repository.values, "-f", file, "--level", "minor", "-o", "json")
    assert (result.code, result.err, repository.values.read_text()) == (0, "", common)
    proposal = json.loads(result.out)["operators"][0]
    assert all(each["file"] == str(file) for each in proposal["changes"])
    return file.read_bytes().decode(), proposal


@pytest.mark.parametrize(
    "shape",
    [
        'operators:\n  a:\n    <channel: "4.10"\n    >csv: PIN  # why\n',
        'operators:\r\n   a:\r\n      holdAtPin: true\r\n      <channel: "4.10"\r\n      >csv: PIN',
        'operators:\n  a:\n    <channel: "4.10"\n    >csv: |-\n      PIN\n',
        'operators: {a: {<channel: "4.10", >csv: PIN}}',
        '{"operators": {"a": {\n\t<"channel": "4.10",\n\t>"csv": "PIN"\n}}}',
        'global: {pin: &pin PIN}\noperators:\n  a:\n    <channel: "4.10"\n    >csv: *pin\n',
    ],
)
def test_a_channel_is_written_where_its_csv_is(repository, shape):
    before, added, after = shape.replace("<", ">").split(">")
    written, _ = update_overlay(repository, (before + after).replace("PIN", "a.v1.0.0"))
    assert written == (before + added + after).replace("PIN", "a.v1.1.0")


def test_so_is_a_version_and_a_default_channel(repository):
    entry = pinned("a", "1.0.0", channel=None) | {"version": "1.0.0"}
    common = json.dumps({"operators": {"a": entry}, "operatorDefaults": {"channel": "4.9"}})
    written, _ = update_overlay(repository, "operators: {a: {csv: a.v1.0.0}}", common)
    assert written == 'operators: {a: {channel: "4.10", version: 1.1.0, csv: a.v1.1.0}}'


@pytest.mark.parametrize(("old", "new"), [("'4.9'", "'4.10'"), ("fast", "fast")])
def test_a_pin_goes_to_the_file_that_overrides_its_channel(repository, old, new):
    written, _ = update_overlay(repository, f"operators: {{a: {{channel: {old}}}}}")
    assert written == f"operators: {{a: {{csv: a.v1.1.0, channel: {new}}}}}"


@pytest.mark.parametrize(
    ("overlay", "common"),
    [
        ("operators: {a: &a {csv: a.v1.0.0}}", COMMON),
        ("operatorDefaults: {channel: '4.9'}", ALONE),
        ("operatorDefaults: {channel: fast}", ALONE + "operatorDefaults: {channel: '4.9'}"),
    ],
)
def test_keys_that_cannot_be_put_together_stay(repository, overlay, common):
    written, proposal = update_overlay(repository, overlay, common)
    assert written == overlay
    assert f"Set both in {repository.folder / 'dev.yaml'}" in proposal["leftOut"][-1]["why"]


def update(repository, text=ALONE, prepare=lambda: None):
    repository.offer(LINEAR)
    repository.values.write_text(text)
    prepare()
    return repository.run("update", "-f", repository.values)


@pytest.mark.parametrize(
    "start", ["\ufeff\ufeff", "\ufeff\ufeff\ufeff\n", "enabled: true\n---\n\ufeff\ufeff"]
)
def test_any_number_of_byte_order_marks(repository, start):
    assert update(repository, start + ALONE).code == 0
    assert repository.values.read_text() == start + ALONE.replace("1.0.0", "1.0.1")


def test_an_edit_that_would_change_another_value_is_refused(repository):
    text = ALONE.replace("csv: ", "csv: &pin ") + "global: {*pin : a key}\n"
    update(repository, text).assert_error("would not read back", "csv: a.v1.0.1")
    assert repository.values.read_text() == text


def test_an_edit_that_would_break_the_file_is_refused(repository, monkeypatch):
    monkeypatch.setattr(edits, "_rewritten", lambda source, new: f"[{new}")
    update(repository).assert_error("would not read back")
    assert repository.values.read_text() == ALONE


def acl_for_one_more_user():
    """As `setfacl -m u:12345:rw` leaves a file of mode 600. The group's bits then show the mask."""
    nobody = 0xFFFFFFFF
    entries = (1, 6, nobody), (2, 6, 12345), (4, 0, nobody), (16, 6, nobody), (32, 0, nobody)
    return struct.pack("<I", 2) + b"".join(struct.pack("<HHI", *each) for each in entries)


def refuse(*_):
    raise PermissionError


PECULIARITIES = {
    "an ACL": lambda path, _: os.setxattr(path, "system.posix_acl_access", acl_for_one_more_user()),
    "a folder's ACL": lambda path, _: os.setxattr(
        path.parent, "system.posix_acl_default", acl_for_one_more_user()
    ),
    "an attribute": lambda path, _: os.setxattr(path, "user.note", b"kept"),
    "a second name": lambda path, _: os.link(path, path.with_name("second")),
    "an attribute that only root may set": lambda path, monkeypatch: (
        os.setxattr(path, "user.note", b"kept"),
        monkeypatch.setattr(os, "setxattr", refuse),
    ),
}


@pytest.mark.parametrize("case", PECULIARITIES)
def test_nothing_else_about_the_file_changes(repository, monkeypatch, case):
    path, before = repository.values, []

    def traits():
        status, attributes = path.stat(), {name: os.getxattr(path, name) for name in os.listxattr(path)}
        return status.st_mode, status.st_nlink, attributes, sorted(path.parent.iterdir())

    def prepare():
        PECULIARITIES[case](path, monkeypatch)
        before.append(traits())

    assert update(repository, prepare=prepare).code == 0
    assert (path.read_text(), [traits()]) == (ALONE.replace("1.0.0", "1.0.1"), before)
