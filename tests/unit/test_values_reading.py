"""Values files past a limit, and names that Helm would read as other names."""

import pytest

from operators_installer.cli.errors import CliError
from operators_installer.cli.values.files import documents_for_helm, merged, read_file
from operators_installer.cli.values.unquoted import warn_of_unquoted_names
from tests.cluster import Package
from tests.unit.repository import pinned


def read(folder, *texts):
    """The values, and the warnings."""
    paths, warnings = [folder / f"{index}.yaml" for index in range(len(texts))], []
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text)
    values = merged(documents_for_helm(read_file(str(each)), 4, warnings.append) for each in paths)
    warn_of_unquoted_names(values, warnings.append)
    return values, warnings


ALIASES = f"a: &a [{'x, ' * 1000}]\nb: [{'*a, ' * 600}]\n"  # which add 600,000 values


@pytest.mark.parametrize(
    ("document", "count", "cause"),
    [
        (ALIASES, 2, "line 5: its aliases expand"),
        (f"a: [{'x, ' * 5000}]\n", 100, "more than 300,000 values"),
        ("a: 1\n", 1001, "more than 1,000 YAML documents"),
    ],
    ids=["aliases", "values", "documents"],
)
def test_a_limit_holds_for_all_of_a_files_documents(tmp_path, document, count, cause):
    assert "a" in read(tmp_path, document)[0]
    with pytest.raises(CliError, match=cause):
        read(tmp_path, "---\n".join([document] * count))


@pytest.mark.parametrize(
    ("text", "path", "written", "becomes"),
    [
        ("operators: [{channel: 5.0}]", "operators[0].channel", "5.0", "5"),
        ("operatorDefaults: {channel: 4.110}", "operatorDefaults.channel", "4.110", "4.11"),
        ("operators: {a: {namespace: 010}}", "operators.a.namespace", "010", "8"),
        ("operators: [{sourceNamespace: 1e3}]", "operators[0].sourceNamespace", "1e3", "1000"),
        ("jobNamespace: 0x10", "jobNamespace", "0x10", "16"),
        ("operatorGroups: [{name: 007}]", "operatorGroups[0].name", "007", "7"),
        (
            "operatorGroups: [{otherTargetNamespaces: [08]}]",
            "operatorGroups[0].otherTargetNamespaces[0]",
            "08",
            "8",
        ),
        ("commonLabels: {version: 1.10}", "commonLabels.version", "1.10", "1.1"),
    ],
)
def test_a_name_that_helm_respells_gets_the_advice_to_quote_it(tmp_path, text, path, written, becomes):
    assert read(tmp_path, text)[1] == [
        f"{tmp_path}/0.yaml, line 1: {path} is {written} without quotes, which Helm reads as {becomes}. "
        f'Quote it: "{written}".'
    ]
    assert read(tmp_path, text.replace(written, f'"{written}"'))[1] == []


@pytest.mark.parametrize(
    "texts",
    [
        ["operators: [{channel: 5, namespace: 12}, {channel: 4.14}]"],
        ["operators: [{attemptSeconds: 1e3, config: {annotations: {pin: 0123}}}]"],
        ["operatorDefaults: {channel: 5.0}", "operatorDefaults: {channel: stable}"],
    ],
    ids=["printed as written", "no name", "overridden"],
)
def test_other_numbers_get_none(tmp_path, texts):
    assert read(tmp_path, *texts)[1] == []


def planned(repository, key, word):
    repository.offer(Package("a", ["1.0.0"]))
    repository.write(file=repository.old)
    repository.write({**pinned("a", "1.0.0"), key: "WORD"})
    repository.values.write_text(repository.values.read_text().replace('"WORD"', word))
    return repository.run("plan", "-f", repository.values, "--from", repository.old)


def test_plan_gives_that_advice(repository):
    assert 'Quote it: "5.0"' in planned(repository, "channel", "5.0").err


@pytest.mark.parametrize("key", ["version", "csv", "source"])
def test_a_number_where_only_text_will_do_is_shown_as_written(repository, key):
    planned(repository, key, "1.10").assert_error(f"operators[0].{key} is 1.10, but must be text. Quote it")
