"""File-based catalogs in the forms that opm reads, and broken ones."""

import base64
import json
import os
import sys

import pytest
import yaml

from operators_installer.cli.catalog import splitting
from operators_installer.cli.catalog.loading import load_catalogs
from operators_installer.cli.errors import CliError
from tests.cluster import Bundle, Package, write_catalog

WIDGET = {"group": "example.test", "version": "v1", "kind": "Widget"}


def blobs(package, *properties, channel="stable"):
    """One package with the versions 1.0.0 and 1.1.0."""
    names = [f"{package}.v1.0.0", f"{package}.v1.1.0"]
    entries = [{"name": names[0]}, {"name": names[1], "replaces": names[0]}]
    return [
        {
            "schema": "olm.package",
            "name": package,
            "defaultChannel": channel,
            "description": "é ☃ 😀 {\n---\n",
        },
        {"schema": "olm.channel", "package": package, "name": channel, "entries": entries},
        *(
            {
                "schema": "olm.bundle",
                "package": package,
                "name": name,
                "image": f"registry.test/{name}",
                "properties": [
                    {"type": "olm.package", "value": {"packageName": package, "version": name[-5:]}},
                    *({"type": kind, "value": value} for kind, value in properties),
                ],
            }
            for name in names
        ),
    ]


def as_json(items, **options):
    return "".join(json.dumps(each, **options) + "\n" for each in items)


def as_yaml(items, **options):
    return yaml.safe_dump_all(items, allow_unicode=True, **options)


def load(source, *packages):
    return load_catalogs([f"c={source}"], packages or ["demo"])["c"]


def written(folder, content, name="catalog.json"):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


BOTH = [*blobs("other"), *blobs("demo"), {"schema": "example.notes", "count": 3}]
FORMS = {
    "pretty JSON": as_json(BOTH, indent=4, ensure_ascii=False),
    "JSON on one line": as_json(BOTH).replace("}\n", "}"),
    "JSON between markers": as_json(BOTH).replace("}\n", "}\n---\n"),
    "JSON with a BOM and CRLF": as_json(BOTH, indent=1).replace("\n", "\r\n").encode("utf-8-sig"),
    "JSON from PowerShell": as_json(BOTH, ensure_ascii=False).encode("utf-16"),
    "bundles first": as_json(reversed(BOTH)),
    "YAML": as_yaml(BOTH, explicit_start=True),
    "YAML with empty documents": f"# note\n---\n---\n{as_yaml(BOTH, explicit_end=True)}---\n# end",
    "YAML with a BOM and CRLF": as_yaml(BOTH).replace("\n", "\r\n").encode("utf-8-sig"),
    "YAML with CR": as_yaml(BOTH).replace("\n", "\r"),
    "JSON with CR": as_json(BOTH, indent=1).replace("\n", "\r"),
    "YAML files joined, each with a BOM": "".join(f"\ufeff---\n{as_yaml([each])}" for each in BOTH),
    "JSON files joined, each with a BOM": "".join(f"\ufeff{as_json([each])}" for each in BOTH),
    "YAML in flow style": as_yaml(BOTH, default_flow_style=True),
    "YAML in quotes": as_yaml(BOTH, default_style='"'),
    "YAML with a directive": "%YAML 1.1\n---\n" + as_yaml(BOTH),
}


@pytest.mark.parametrize("chunk", [1, 7, 1 << 20])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_catalog_wherever_a_chunk_ends(tmp_path, monkeypatch, form, chunk):
    expected = load(written(tmp_path, as_json(BOTH), "plain"))
    monkeypatch.setattr(splitting, "_CHUNK", chunk)
    assert load(written(tmp_path, FORMS[form])) == expected
    assert (list(expected.packages), expected.package_names) == (["demo"], {"demo", "other"})
    assert [each.version for each in expected.packages["demo"].channels["stable"].chain] == ["1.1.0", "1.0.0"]


def test_numbers_stay_as_they_are_written(tmp_path):
    text = as_yaml(blobs("demo", ("olm.maxOpenShiftVersion", "4.20"), channel="4.10")).replace(
        "'4.10'", "4.10"
    )
    (entry, _) = load(written(tmp_path, text.replace("'4.20'", "4.20"))).packages["demo"].entries()
    assert (entry.channel, entry.in_default_channel, entry.max_openshift_version) == ("4.10", True, "4.20")


def test_a_folder_is_read_whatever_its_files_are_called_less_what_indexignore_names(tmp_path):
    package, channel, *bundles = blobs("demo")
    written(tmp_path, as_yaml([package]), "demo/package")
    written(tmp_path, as_json([channel]), "demo/deep/channels.txt")
    written(tmp_path, as_json(bundles), "demo/kept.md")
    written(tmp_path, "*.md\nobjects/\n", ".indexignore")
    written(tmp_path, "!kept.md\r\n", "demo/.indexignore")
    for junk in "README.md", "demo/objects/csv.yaml", ".git/HEAD":
        written(tmp_path, "no: catalog", junk)
    written(tmp_path, "", "empty.yaml")
    assert len(list(load(tmp_path).packages["demo"].entries())) == 2


def test_what_a_package_may_depend_on_is_kept_too_and_nothing_else(tmp_path):
    by_name = "olm.package.required", {"packageName": "named", "versionRange": ">=1.0.0"}
    either = (
        "olm.constraint",
        {"any": {"constraints": [{"package": {"packageName": "either", "versionRange": "1.x"}}]}},
    )
    items = [
        *blobs("provider", ("olm.gvk", WIDGET)),
        *blobs("user", ("olm.gvk.required", WIDGET)),
        *blobs("named", ("olm.gvk.required", WIDGET)),
        *blobs("either"),
    ]
    options = [
        f"far={written(tmp_path, as_yaml(items), 'far')}",
        f"c={written(tmp_path, as_json(blobs('demo', by_name, either)))}",
    ]
    assert set(load_catalogs(options, ["demo"])["far"].packages) == {"named", "provider", "either"}


@pytest.mark.parametrize("delivery", ["inline", "missing-image"])
def test_install_modes_release_and_deprecation_come_from_either_kind_of_bundle(tmp_path, delivery):
    bundle = Bundle("1.0.0", install_modes=["AllNamespaces"], release="2", deprecated="Old.")
    (entry,) = (
        load(write_catalog(tmp_path, [Package("demo", [bundle], delivery=delivery)]))
        .packages["demo"]
        .entries()
    )
    assert (entry.install_modes, entry.full_version, entry.deprecation) == (
        {"AllNamespaces"},
        "1.0.0-2",
        "Old.",
    )


def with_channel(*entries):
    package, channel, *bundles = blobs("demo")
    return as_json([package, {**channel, "entries": entries}, *bundles])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (as_json(BOTH)[:-9], "line 9: the JSON that starts here is cut short"),
        (as_json(BOTH).replace('"image":', "image:", 1), "line 3: this is not JSON"),
        (as_json(BOTH) + "[1]\n", "line 10: this is no object with a `schema`"),
        (as_yaml(BOTH).replace("- name: other.v1.0.0", "- [name", 1), "bad YAML"),
        ("# Title\n\nSome words.\n", "no part of a file-based catalog"),
        (json.dumps(BOTH, indent=2), "line 1: this is one list"),
        (as_yaml([BOTH]), "line 1: this is one list"),
        ("schema: olm.template.basic\nentries: []\n", "render-template"),
        (as_json(blobs("demo")[2:3]), "not a bundle"),
        (b"\x1f\x8b\x08\x08binary\x00\x00", "this is not text"),
        ("", "holds no package"),
        (as_json(blobs("demo")[1:]), "package demo has no olm.package"),
        (as_json(blobs("demo")[:-1]), "'demo.v1.1.0' but no olm.bundle has that name"),
        (as_json(blobs("demo") * 2), "the olm.package demo is already in"),
        (as_json(blobs("demo")).replace('"1.1.0"', '"one"'), "'one', which is no semantic version"),
        (as_json(blobs("demo", ("olm.bundle.object", {"data": "a"}))), "no manifest in base64"),
        (with_channel({"name": "demo.v1.0.0"}, {"name": "demo.v1.1.0"}), "2 replacement chains"),
        (with_channel({"name": "demo.v1.0.0", "replaces": "demo.v1.0.0"}), "no channel heads"),
        (with_channel(), "has no entries"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) and "\n" not in value else "",
)
def test_a_broken_catalog_is_named_with_the_cause(tmp_path, content, cause):
    with pytest.raises(CliError) as raised:
        load(written(tmp_path, content))
    assert str(raised.value).startswith((f"{tmp_path}/catalog.json: ", f"{tmp_path}/catalog.json, line "))
    assert cause in str(raised.value)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["./catalog"], "give NAME=SOURCE"),
        (["c="], "give NAME=SOURCE"),
        (["c=a", "c=b"], "given twice"),
        (["c=catalogs/absent"], "there is no file or folder catalogs/absent"),
        (["c=v4.18/catalog.json"], "there is no file or folder"),
    ],
)
def test_a_bad_option_is_named(monkeypatch, tmp_path, options, cause):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(CliError, match=cause):
        load_catalogs(options, ["demo"])


def test_opm_is_the_second_try_for_an_image(tmp_path, monkeypatch):
    script = f'[ "$*" = "render 127.0.0.1:9/index:v1" ] && exec cat {written(tmp_path, as_json(BOTH))}'
    written(tmp_path, f"#!/bin/sh\n{script}\necho unauthorized >&2\nexit 1\n", "opm").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    assert list(load("127.0.0.1:9/index:v1").packages) == ["demo"]
    with pytest.raises(CliError, match="index:v2` failed: unauthorized"):
        load("127.0.0.1:9/index:v2")


@pytest.mark.parametrize(
    ("said", "advice"),
    [
        ("render: image type could not be determined, found labels\n  a=b\n  c=d", "The image is no catalog"),
        ("failed to pull image: no policy.json file found\nsearched paths: []", "install containers-common"),
        ("failed to pull image: first line\nsecond line", "failed: "),
    ],
)
def test_all_of_opms_error_is_shown_with_the_cause(tmp_path, monkeypatch, said, advice):
    script = f"#!/bin/sh\necho 'level=info msg=noise\n{said}' >&2\nexit 1\n"
    written(tmp_path, script, "opm").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(CliError, match=advice) as raised:
        load("127.0.0.1:9/index:v1")
    assert str(raised.value).endswith(f"failed: {' '.join(said.split())}")


@pytest.mark.parametrize("stray", ["# Title\n\nWords.\n", "all:\n\tmake: a: b\n", b"\x89PNG\0"])
def test_a_stray_file_in_a_folder_leads_to_the_catalogs_own(tmp_path, stray):
    written(tmp_path, stray, "README")
    written(tmp_path, as_json(BOTH), "demo/catalog.json")
    with pytest.raises(CliError, match=r"README, line .*list it in \.indexignore"):
        load(tmp_path)
    (tmp_path / "demo").rename(tmp_path / "catalog")
    with pytest.raises(CliError, match=f"README, line .*is in {tmp_path}/catalog, name that folder"):
        load(tmp_path)


def aliases(levels):
    """The anchor `last` stands for 10 ** levels words."""
    lines = [f"a{each + 1}: &a{each + 1} [{', '.join([f'*a{each}'] * 10)}]\n" for each in range(levels)]
    return f"a0: &a0 x\n{''.join(lines)}last: &last [*a{levels}]\n"


def note(value):
    """As JSON, a document of no package in use. YAML reads it too, once it starts with `---`."""
    return f'{{"schema": "example.note", "package": "other", "value": {value}}}\n'


def with_manifest(text):
    data = base64.b64encode(text.encode()).decode()
    return as_json(blobs("demo", ("olm.bundle.object", {"data": data})))


def nested(levels):
    return "[" * levels + "]" * levels


PAST_A_LIMIT = {
    "aliases in skips": (
        lambda: f"{aliases(6)}schema: olm.channel\npackage: other\nentries: [{{skips: *last}}]",
        "aliases expand",
    ),
    "aliases in a manifest": (lambda: with_manifest(f"{aliases(6)}kind: ClusterServiceVersion"), "aliases"),
    "nesting in a manifest": (lambda: with_manifest(f'{{"ClusterServiceVersion": {nested(200)}}}'), "nested"),
    "nesting in JSON": (lambda: note(nested(200)), "nested more than 200"),
    "nesting past Python's own": (lambda: note(nested(100_000)), "nested more than 200"),
    "nesting in YAML": (lambda: "---\n" + note(nested(200)), "nested more than 200"),
    "nesting past libyaml's own": (lambda: "---\n" + note(nested(100_000)), "nested more than 200"),
    "values in JSON": (lambda: note([0] * 300_000), "more than 300,000 values"),
    "values in unfinished JSON": (lambda: note([0] * 1_000_000)[:-9], "more than 300,000 values"),
    "values in YAML": (lambda: "---\n" + note([0] * 300_000), "more than 300,000 values"),
    "length in JSON": (lambda: note(f'"{"x" * 16_000_000}"'), "over 16 MB"),
    "length in YAML": (lambda: "---\n" + note("x" * 16_000_000), "over 16 MB"),
}


@pytest.mark.parametrize("case", PAST_A_LIMIT)
def test_a_catalog_past_a_limit_is_refused(tmp_path, case):
    content, cause = PAST_A_LIMIT[case]
    with pytest.raises(CliError, match=cause):
        load(written(tmp_path, content()))


@pytest.mark.parametrize("start", ["", "---\n"])
def test_a_catalog_just_within_the_limits_is_read(tmp_path, start):
    written(tmp_path, as_json(BOTH))
    written(tmp_path, start + note(nested(199)), "deep")
    written(tmp_path, start + note(f'"{"x" * 15_999_000}"'), "long")
    assert list(load(tmp_path).packages) == ["demo"]


def test_the_limits_on_aliases_and_size_hold_for_a_whole_folder(tmp_path):
    written(tmp_path, as_json(BOTH))
    for number in range(4):
        written(tmp_path, f"{aliases(5)}schema: example.note", f"note-{number}")
    assert list(load(tmp_path).packages) == ["demo"]
    written(tmp_path, f"{aliases(5)}schema: example.note", "note-4")
    with pytest.raises(CliError, match=r"note-4, line \d: its aliases expand"):
        load(tmp_path)
    for name in "note-0", "note-1":
        os.truncate(tmp_path / name, 2_000_000_000)  # a hole, which takes no room
    with pytest.raises(CliError, match="is over 4 GB"):
        load(tmp_path)


def test_a_pipe_is_read():
    reading, writing = os.pipe()
    with open(reading), open(writing, "w") as pipe:
        pipe.write(as_json(BOTH))
        pipe.close()
        assert list(load(f"/dev/fd/{reading}").packages) == ["demo"]


@pytest.mark.parametrize("is_terminal", [True, False])
def test_progress_is_shown_on_a_terminal_only(tmp_path, capsys, monkeypatch, is_terminal):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    monkeypatch.setenv("TERM", "xterm")
    load(written(tmp_path, as_json(BOTH)))
    shown = capsys.readouterr().err
    assert (
        ("% of 0 MB Reading catalog c" in shown and shown.endswith("\r\x1b[K"))
        if is_terminal
        else shown == ""
    )
