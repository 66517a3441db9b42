"""What `update`, `versions` and `mirror` repeat of their input: never a secret, and text only as text."""

import html
import json
import os
import re
import shlex

import pytest
from markdown_it import MarkdownIt

from tests.cluster import Bundle, Package
from tests.unit.repository import pinned

MARKER = "hunter2"
COMMANDS = [
    ("update", "--dry-run", "-f"),
    ("update", "--dry-run", "-o", "json", "-f"),
    ("update", "--dry-run", "-o", "markdown", "-f"),
    ("versions", "a", "--from"),
    ("versions", "a", "-o", "json", "--from"),
    ("mirror", "-f"),
]
KEYS = "name: a, source: catalog, sourceNamespace: olm, installPlanApproval: Manual, csv: a.v1.0.0"


def flow(config):
    return f"operators: [{{{KEYS}, config: {config}}}]"


def env(value):
    return flow(f"{{env: [{{name: PASSWORD, value: {value}}}]}}")


def outputs(repository, *options):
    repository.offer(Package("a", ["1.0.0", "1.0.1", "1.1.0"]))
    results = [repository.run(*command, repository.values, *options) for command in COMMANDS]
    assert [each for each in results if MARKER in each.out + each.err] == []
    return results


def test_a_config_is_in_no_result(repository):
    repository.values.write_text(env(MARKER))
    assert {each.code for each in outputs(repository)} == {0}


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        (env(f"*{MARKER}"), "line 1: a value that starts with *"),
        (env(f"&{MARKER} [*{MARKER}]"), "line 1: an alias is inside its own anchor"),
        (env(f"!!int {MARKER}"), "line 1: a value is no number"),
        (env(f"!!bool {MARKER}"), "line 1: a value is no !!bool"),
        (env(f"!!binary {MARKER}"), "not base64"),
        (env(f"@{MARKER}"), "bad YAML"),
        (env(f'"{MARKER}\\q"'), "bad YAML"),
        (env(f"!{MARKER}!a b"), "bad YAML"),
        (env(f"'{MARKER}"), "bad YAML"),
        (env(f"{MARKER}\0"), "YAML cannot hold"),
        (flow(f"{{annotations: {{a: *{MARKER}}}}}"), "a value that starts with *"),
        (flow(MARKER), "operators[0].config is text, but must be a map"),
        (flow(f"[{MARKER}]"), "config is a list"),
        (flow(f"{{}}, value:{MARKER}"), "operators[0] has a key with no value"),
        (flow(f"{{}}, {MARKER}"), "operators[0] has a key with no value"),
        (f"operators: [{{{KEYS}, PROXY=http://me:{MARKER}@proxy}}]", "operators[0].PROXY=... is not a key"),
        (f"operatorDefaults: {{config: {MARKER}}}", "config is text"),
        (f"operators: |\n  - config: {{env: [{{value: {MARKER}}}]}}\n", "operators is text"),
        (f"operators: [PASSWORD={MARKER}]", "operators[0] is text"),
        (f"installPlanApproverAndVerifyJobsExtraEnv: [{{name: A, value: *{MARKER}}}]", "starts with *"),
    ],
)
def test_nor_in_an_error(repository, text, phrase):
    repository.values.write_text(text)
    for result in outputs(repository):
        result.assert_error(phrase)


LOGINS = [
    f"me:{MARKER}@registry.test/index:1",
    f"{MARKER}@registry.test/index@sha256:0f",
    f"docker://me:{MARKER}@registry.test:5000/index",
    f"https://{MARKER}@registry.test/index",
    f"me:1/{MARKER} =@{MARKER}@registry.test/index:1",
]


@pytest.mark.parametrize("image", LOGINS)
def test_a_login_in_an_images_name_is_refused_and_not_shown(repository, image):
    repository.write(pinned("a", "1.0.0"))
    command = "mirror", "-f", repository.values
    results = [*outputs(repository, "--catalog", f"other={image}"), *outputs(repository, "--catalog", image)]
    results += (repository.run(*command, "--catalog-image", each) for each in (image, f"catalog={image}"))
    repository.write(pinned("a", "1.0.0"), installPlanApproverAndVerifyJobsImage=image.replace(" ", ""))
    for result in *results, repository.run(*command):
        result.assert_error("podman login")
        assert MARKER not in result.err


def test_nor_is_one_in_a_stray_argument(repository):
    repository.write(pinned("a", "1.0.0"))
    for result in outputs(repository, LOGINS[0]):
        result.assert_error("***@registry.test/index:1")


def test_nor_one_that_opm_repeats(repository, monkeypatch):
    opm = repository.folder / "opm"
    opm.write_text(f"#!/bin/sh\necho 'bad proxy \"http://me:{MARKER}@proxy.test:80\"' >&2\nexit 1\n")
    opm.chmod(0o755)
    monkeypatch.setenv("PATH", f"{repository.folder}:{os.environ['PATH']}")
    repository.write(pinned("a", "1.0.0"))
    for result in outputs(repository, "--catalog", "other=127.0.0.1:9/index:1"):
        result.assert_error("127.0.0.1:9/index:1", "http://***@proxy.test:80")


@pytest.mark.parametrize(
    "text",
    [
        "Ask @org/team. Closes #1",
        "Fixes org/repo#1, GH-1 and https://github.test/org/repo/issues/1",
        "www.example.test me@example.test :warning:",
        "`@a` ``@b`` \\`@c `x`@d`y` @e\\ |@f|#2 &#64;g *@h*",
    ],
)
def test_github_finds_nothing_to_act_on_in_markdown(repository, text):
    """It looks for mentions and references in all but code, and a backslash does not stop it."""
    bundles = ["1.0.0", Bundle("1.0.1", deprecated=text), Bundle("1.1.0", name=text)]
    repository.offer(Package("a", bundles))
    repository.write(pinned("a", "1.0.0"))
    markdown = repository.run("update", "-f", repository.values, "-o", "markdown").out
    page = MarkdownIt().enable("table").render(markdown)
    assert re.findall(r"@\w|#\d|GH-\d|://|www\.|:\w+:", re.sub(r"<code>.*?</code>", "", page)) == []
    shown = html.unescape(re.sub(r"</?code>|`", "", page))
    assert shown.count(text.replace("`", "")) == 2


def test_an_option_that_is_advised_can_be_pasted_into_a_shell(repository):
    def advised(option, text):
        words = shlex.shlex(text.partition(option)[2].strip().rstrip("."), posix=True, punctuation_chars=True)
        return list(words)

    repository.offer(Package("a", ["1.0.0"]))
    repository.write(pinned("a", "1.0.0"), pinned("b", "1.0.0", source="x;echo"))
    for command in "update", "mirror":
        assert advised("--catalog", repository.run(command, "-f", repository.values).err) == ["x;echo=SOURCE"]
    repository.values.write_text(json.dumps({"x;echo": {"operators": []}}))
    assert advised("--values-key", repository.run("update", "-f", repository.values).err) == ["x;echo"]
