"""Editing values files: only the value changes, and only for the one operator."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given
from hypothesis import strategies as st

from operators_installer.cli.errors import CliError
from operators_installer.cli.main import parse
from operators_installer.cli.repository.editor import Editor, Operator
from operators_installer.cli.repository.reading import Repository
from operators_installer.cli.repository.tree import Tree
from operators_installer.cli.values.files import merged, read_documents, read_file
from operators_installer.cli.values.saving import save


class Files:
    """The one release of these values files, which need not pass the chart's schema."""

    def __init__(self, *texts, values_key=None):
        with TemporaryDirectory() as folder:
            paths = [Path(folder, f"{index}.yaml") for index in range(len(texts))]
            for path, text in zip(paths, texts, strict=True):
                path.write_bytes(text.encode())
            tree = Tree.around(Path(folder), 4, lambda _: None)
            arguments = parse(["update", *(["--values-key", values_key] if values_key else [])])
            repository = Repository(
                tree, None, [tree.admit(str(each)) for each in paths], arguments, "default"
            )
        (self._release,) = repository.clusters[0].releases
        self._editor = Editor(repository, repository.clusters)

    def obstacle(self, entry, key):
        return self._editor.obstacle(Operator(self._release, entry), key)

    def edited(self, changes):
        wishes = {}
        for (entry, key), new in changes.items():
            wishes.setdefault(Operator(self._release, entry), {})[key] = new
        texts = self._editor.edited(wishes).texts
        return [texts.get(each.file, each.file.text) for each in self._release.layers]


# OLD is the pin, and KEPT is the same text where it must not change.
SHAPES = {
    "plain": "# KEPT\noperators:\n-   name: a\n    csv:    OLD   # KEPT\n\n\n",
    "no last line break": "operators:\n  - csv: OLD",
    "quotes": "operators:\n- {name: KEPT, 'csv': 'OLD'}\n",
    "JSON": '{\n\t"operators":[{"name":"KEPT","csv":"OLD"}]\n}',
    "flow": "operators: [ {config: {image: a:1}, csv: OLD} ]\n",
    "on the next line": "operators:\n- csv:\n    # KEPT\n    OLD\n",
    "literal block": "operators:\n- csv: |-  # KEPT\n      OLD\n\n  # KEPT\n  name: a\n",
    "folded block at the end": "operators:\r\n- csv: >2-\r\n    OLD",
    "anchor and tag": "operators:\n- csv: &pin !!str # KEPT\n    OLD\n",
    "after wide characters": '\ufeff# é😀\r\noperators:\r\n- {rerunToken: "é😀 it\\\'s", csv: OLD}\r\n',
    "CR": "operators:\r- name: a\r  csv: OLD\r",
    "tabs": "operators:\n- csv:\tOLD\t# KEPT\n",
    "repeated key": "operators:\n- csv: KEPT\n  csv: OLD\n",
    "after a merge key": "global: &base {csv: KEPT}\noperators:\n- <<: *base\n  csv: OLD\n",
    "before a merge key": "global: &base {csv: OLD}\noperators:\n- csv: KEPT\n  <<: *base\n",
    "an alias of its own": "global: {pin: &pin OLD}\noperators:\n- csv: *pin\n",
    "merged by one that sets its own": "operators:\n- &a {csv: OLD}\n- {<<: *a, csv: KEPT}\n",
    "the only heir of a default": "operatorDefaults: {csv: OLD}\noperators: [{csv: null}, {csv: KEPT}, null]",
    "later document": "\ufeffoperators: [{csv: KEPT}]\n--- # é\n\ufeffoperators: [{csv: OLD}]\n---\na: 1\n",
}


@pytest.mark.parametrize("shape", SHAPES)
def test_only_the_value_changes(shape):
    text = SHAPES[shape].replace("KEPT", "a.v1.0.0")
    before = Files(text.replace("OLD", "a.v1.0.0"))
    assert before.obstacle(0, "csv") == ""
    assert before.edited({(0, "csv"): "a.v1.0.10+1"}) == [text.replace("OLD", "a.v1.0.10+1")]


@pytest.mark.parametrize(
    ("old", "new", "written"),
    [
        ("stable", "4.10", '"4.10"'),
        ("4.19", "4.20", '"4.20"'),
        ("'4.9'", "4.10", "'4.10'"),
        ("stable", "no", '"no"'),
        ("stable", "a, b", '"a, b"'),
        ("'a'", "it's", "'it''s'"),
        ("stable", "7.12.x", "7.12.x"),
    ],
)
def test_a_value_is_quoted_where_it_must_be(old, new, written):
    assert Files(f"operators: [{{channel: {old}}}]").edited({(0, "channel"): new}) == [
        f"operators: [{{channel: {written}}}]"
    ]


@given(st.sampled_from(["a", "'a'", '"a"']), st.text(st.characters(max_codepoint=0xD7FF)))
def test_any_text_stays_that_text(old, new):
    (text,) = Files(f"operators: [{{channel: {old}, csv: b}}]").edited({(0, "channel"): new})
    assert merged([read_documents(text, 4)]) == {"operators": [{"channel": new, "csv": "b"}]}


def test_a_pin_changes_in_the_last_file_that_sets_a_part_of_it():
    texts = [
        "up: {pins: {operators: {1: {csv: a, channel: s}, b: {csv: b}}}}",
        "up: {pins: {operators: {1: {csv: c}}}}\noperators: {1: {csv: c}}",
        "up: {pins: {operators: {1: {source: x}}}}",
    ]
    changes = {("1", "csv"): "longer", ("1", "channel"): "stable", ("b", "csv"): "b2"}
    assert Files(*texts, values_key="up.pins").edited(changes) == [
        "up: {pins: {operators: {1: {csv: a, channel: s}, b: {csv: b2}}}}",
        "up: {pins: {operators: {1: {channel: stable, csv: longer}}}}\noperators: {1: {csv: c}}",
        texts[2],
    ]


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("operators: [{channel: &c s}, {channel: *c}]", "shared with operators[1].channel through an alias"),
        ("operators: [&a {channel: s}, {<<: *a}]", "shared with operators[1].channel"),
        ("global: &g {channel: s}\noperators: [{<<: *g}, {<<: [*g]}]", "shared with operators[1].channel"),
        ("operators: [{channel: &c s}]\nglobal: {other: *c}", "shared with global.other"),
        ("operatorDefaults: {channel: &c s}\noperators: [{channel: *c}]", "with operatorDefaults.channel"),
        ("operatorDefaults: {channel: s}\noperators: [{}, {}]", "from operatorDefaults"),
    ],
)
def test_what_others_share_is_left_alone(text, phrase):
    assert phrase in Files(text).obstacle(0, "channel")


def on_disk(path, content=b"a: 1\n"):
    path.write_bytes(content)
    return read_file(str(path))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_saving_keeps_encoding_mode_and_link(tmp_path, encoding):
    real, link = tmp_path / "real.yaml", tmp_path / "link.yaml"
    link.symlink_to(real.name)
    file = on_disk(link, "\ufeff# é\r\na: 1\r\n".encode(encoding))
    real.chmod(0o640)
    with real.open("rb") as opened_before:
        save([(file, file.text.replace("1", "2"))])
        assert opened_before.read() == "\ufeff# é\r\na: 1\r\n".encode(encoding)
    assert real.read_bytes() == "\ufeff# é\r\na: 2\r\n".encode(encoding)
    assert (link.is_symlink(), real.stat().st_mode & 0o777) == (True, 0o640)
    assert sorted(tmp_path.iterdir()) == [link, real]


@pytest.mark.parametrize(
    ("spoil", "phrase"),
    [
        (lambda path: path.chmod(0o444), "second is read-only"),
        (lambda path: path.write_text("a: 3\n"), "second was changed meanwhile"),
        (lambda path: (path.unlink(), os.mkfifo(path)), "second sets a pin, but is no file"),
    ],
)
def test_no_file_changes_unless_all_can(tmp_path, spoil, phrase):
    first, second = tmp_path / "first", tmp_path / "second"
    edited = [(on_disk(first), "a: 2\n"), (on_disk(second), "a: 2\n")]
    spoil(second)
    with pytest.raises(CliError, match=phrase):
        save(edited)
    assert (first.read_text(), sorted(tmp_path.iterdir())) == ("a: 1\n", [first, second])


def test_a_full_disk_leaves_the_file_as_it_was(tmp_path, monkeypatch):
    def fail(handle):
        raise OSError(28, "No space left on device")

    path = tmp_path / "values.yaml"
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(CliError, match=r"cannot write .*values\.yaml: No space left"):
        save([(on_disk(path), "a: 2\n")])
    assert (path.read_text(), list(tmp_path.iterdir())) == ("a: 1\n", [path])
