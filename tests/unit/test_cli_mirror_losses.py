"""`mirror` loses no pin to oc-mirror's filter, no hop of an unpinned operator, and no operator in silence."""

import json

import pytest

from tests.cluster import Bundle, Package
from tests.unit.repository import HELD, pinned
from tests.unit.test_cli_mirror import mirror

A, B = pinned("a", "1.0.0"), pinned("b", "1.0.0")


def keep(repository, *operators):
    repository.write(*operators, file=repository.old)
    repository.write(*operators)


@pytest.mark.parametrize(
    ("twin", "bounds"),
    [
        (Bundle("1.0.0+2"), ("1.0.0", "1.0.0+0")),
        (Bundle("1.0.0+2", channels=["fast"]), ("1.0.0", "1.0.0+0")),
        (Bundle("1.0.0", release="2"), ("1.0.0", "1.0.0+0")),
        (Bundle("1.0.0-2", channels=["fast"]), ("1.0.0", "1.0.0")),
    ],
)
def test_a_pin_with_a_twin_survives(repository, twin, bounds):
    repository.offer(Package("a", ["1.0.0", twin, "1.1.0"]))
    keep(repository, pinned("a", "1.0.0", **HELD))
    assert mirror(repository) == {"a/stable": bounds}


@pytest.mark.parametrize(
    ("last", "keys", "low"),
    [
        ("1.3.0", {}, "1.1.0"),
        ("1.3.0", {"csv": "a.v1.1.0"}, "1.2.0"),
        (Bundle("1.3.0", skip_range="<1.3.0"), {}, "1.3.0"),
    ],
)
def test_an_automatic_operator_can_catch_up_from_any_version(repository, last, keys, low):
    repository.offer(Package("a", ["1.0.0", "1.1.0", "1.2.0", last]))
    keep(repository, {**A, "installPlanApproval": "Automatic", "csv": None, **keys})
    assert mirror(repository) == {"a/stable": (low, "1.3.0")}


def test_so_can_a_dependency_from_any_version_that_the_old_pin_allows(repository):
    needs = [Bundle("1.0.0", requires={"b": ">=1.1.0"}), Bundle("1.1.0", requires={"b": ">=1.3.0"})]
    repository.offer(Package("a", needs), Package("b", ["1.0.0", "1.1.0", "1.2.0", "1.3.0"]))
    repository.write(pinned("a", "1.0.0", **HELD), file=repository.old)
    repository.write(pinned("a", "1.1.0", **HELD))
    assert mirror(repository)["b/stable"] == ("1.2.0", "1.3.0")


def warnings(repository, command, *texts, options=()):
    repository.offer(Package("a", ["1.0.0"]), Package("b", ["1.0.0"]))
    arguments = ["--catalog-image", "catalog=example.test/index:1"] if command == "mirror" else []
    for index, text in enumerate(texts):
        file = repository.folder / f"{index}.yaml"
        file.write_text(text if isinstance(text, str) else json.dumps(text))
        arguments += "-f", file
    result = repository.run(command, *arguments, *options)
    assert result.code == 0
    return result.err.replace(f"{repository.folder}/", "")


@pytest.mark.parametrize("command", ["mirror", "update"])
@pytest.mark.parametrize(
    "files",
    [
        [{"operators": [A, B]}, {"operators": [B]}],
        [{"operators": {"a": A}}, {"operators": [B]}],
        [{"operators": [A]}, {"operators": {"b": B}}],
        [{"operators": {"a": A}}, {"operators": None}, {"operators": {"b": B}}],
        [f"operators: [{json.dumps(A)}]\noperators: [{json.dumps(B)}]\n"],
        [f"operators: [{json.dumps(A)}]\n---\noperators: [{json.dumps(B)}]\n"],
    ],
)
def test_operators_that_a_later_value_replaces_are_named(repository, command, files):
    warning = warnings(repository, command, *files, options=("--helm-version", "4"))
    assert warning.startswith("warning: these operators of 0.yaml are left out: a. As in Helm, a later")


def test_so_is_one_that_is_left_only_in_another_namespace(repository):
    files = {"operators": [A | {"namespace": "x"}]}, {"operators": [A | {"namespace": "y"}]}
    assert "left out: x/a." in warnings(repository, "mirror", *files)


def test_so_are_those_of_the_old_values(repository):
    options = "--from", repository.folder / "0.yaml", "--from", repository.folder / "1.yaml"
    files = {"operators": [A]}, {"operators": [B]}, {"operators": [A, B]}
    assert "0.yaml are left out: a." in warnings(repository, "mirror", *files, options=options)


@pytest.mark.parametrize("stray", [{"operators": [A]}, {"pnis": {"operators": {"a": {"csv": "a.v1.0.0"}}}}])
def test_operators_of_a_file_that_lacks_the_values_key_are_named(repository, stray):
    warning = warnings(
        repository, "mirror", stray, {"pins": {"operators": [B]}}, options=("--values-key", "pins")
    )
    assert warning.startswith("warning: these operators of 0.yaml are left out: a. They are not under pins")


@pytest.mark.parametrize(
    "files",
    [
        [{"pins": {"operators": [A]}}, {"pins": {"operators": [B, A]}}],
        [{"pins": {"operators": {"a": A, "b": B}}}, {"pins": {"operators": {"a": None}}}],
        [{"pins": {"operators": [A]}}, {"database": {"replicas": 2}}],
    ],
)
def test_what_is_overridden_or_removed_by_name_gets_no_warning(repository, files):
    assert warnings(repository, "mirror", *files, options=("--values-key", "pins")) == ""
