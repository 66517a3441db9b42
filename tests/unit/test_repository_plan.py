"""`plan --from-ref`: the check of a pull request, for every release at once."""

import pytest
from markdown_it import MarkdownIt

from tests.cluster import Bundle, Package
from tests.unit.fleet import helm_release, override, under, values, with_helm

PLAN = "plan", "--from-ref", "main"


def actions(fleet, *arguments, code):
    result = fleet.json(*PLAN, *arguments, code=code)
    return [
        (each["cluster"], each["name"], each["action"]) for each in result["operators"] + result["others"]
    ]


@pytest.fixture
def two(fleet):
    fleet.write({"common.yaml": values(), "dev.yaml": "", "prod.yaml": ""})
    fleet.configure(dev=["common.yaml", "dev.yaml"], prod=["common.yaml", "prod.yaml"])
    fleet.commit()
    return fleet


def test_each_cluster_gets_its_verdict_with_the_images_that_will_run(two):
    assert actions(two, code=0) == [("dev", "a", "nothing"), ("prod", "a", "nothing")]
    two.write({"dev.yaml": override("1.1.0")})
    status = two.git("status", "--porcelain")
    dev, prod = two.json(*PLAN, code=2)["operators"]
    images = [each["image"] for each in dev["route"][1:]]
    assert (prod["action"], [each.partition("@")[0] for each in images]) == (
        "nothing",
        ["registry.test/image/a"] * 2,
    )
    comment = MarkdownIt().enable("table").render(two.run(*PLAN, "-o", "markdown").out)
    assert all(f"<code>{each}</code>" in comment for each in images)
    assert "<h3>prod</h3>\n<p>No change.</p>" in comment and "<td>upgrade</td>" in comment
    assert actions(two, "--cluster", "prod", code=0) == [("prod", "a", "nothing")]
    assert two.git("status", "--porcelain") == status


def test_the_old_values_have_the_layers_of_the_old_configuration(two):
    two.write({"extra.yaml": override("1.0.1")})
    two.configure(dev=["common.yaml", "extra.yaml"], lab=["common.yaml"])
    assert actions(two, code=2) == [("dev", "a", "upgrade"), ("lab", "a", "install")]
    assert "cluster prod is no longer in the configuration" in two.run(*PLAN).err


def test_the_change_that_adds_the_configuration_is_no_change(fleet):
    fleet.write({"common.yaml": values()})
    fleet.commit()
    fleet.configure(dev=["common.yaml"])
    assert actions(fleet, code=0) == [("dev", "a", "nothing")]


def test_releases_of_one_cluster_are_judged_together(fleet):
    fleet.offer(Package("a", ["1.0.0", "2.0.0"]), Package("b", [Bundle("1.0.0", requires={"a": "<2.0.0"})]))
    fleet.write({"a.yaml": values(), "b.yaml": values(name="b")})
    fleet.commit()
    fleet.write({"a.yaml": values("2.0.0")})
    assert fleet.run(*PLAN, "--catalog=catalog=../catalog").code == 2
    fleet.configure(dev={"releases": ["a.yaml", "b.yaml"]})
    assert ("dev", "a", "refused") in actions(fleet, code=1)


def test_a_file_may_move_and_a_release_that_is_gone_or_renamed_is_told(fleet):
    release = with_helm(under("valuesObject:", values() + "    deleteCSVOnUninstall: true\n"))
    fleet.write({"old.yaml": release, "plain.yaml": values()})
    fleet.commit()
    fleet.git("mv", "old.yaml", "new.yaml")
    fleet.git("mv", "plain.yaml", "moved.yaml")
    assert fleet.run(*PLAN).code == 0
    fleet.write({"new.yaml": release.replace("{name: ops}", "{name: renamed}")})
    assert "move from release ops/ops to ops/renamed" in fleet.run(*PLAN).out
    (fleet.folder / "new.yaml").unlink()
    assert actions(fleet, code=2) == [("moved.yaml", "a", "nothing"), ("ops", "a", "remove")]
    assert "an uninstall removes the operator" in fleet.run(*PLAN).out


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (values(), values().replace("channel", "chanel")),
        (values(), values() + "\t[\n"),
        (helm_release(under("values:", values())), helm_release(under("values:", values("${NEW}")))),
        (
            "---\n".join(helm_release(under("values:", values()), each) for each in "xy"),
            helm_release("values: [}"),
        ),
    ],
)
def test_a_release_that_can_no_longer_be_read_fails_and_is_no_removal(fleet, before, after):
    fleet.write({"ops.yaml": before, "good.yaml": values()})
    fleet.commit()
    fleet.write({"ops.yaml": after, "good.yaml": values("1.0.1")})
    found = actions(fleet, code=1)
    assert ("good.yaml", "a", "upgrade") in found and "remove" not in [each[2] for each in found]


def test_the_change_that_mends_a_release_passes(fleet):
    fleet.write({"ops.yaml": helm_release("values: [}")})
    fleet.commit()
    fleet.write({"ops.yaml": helm_release(under("values:", values()))})
    result = fleet.run(*PLAN)
    assert result.code == 2 and "Its old values cannot be read" in result.out


@pytest.mark.parametrize(
    "files",
    [
        {"set.yaml": "kind: ApplicationSet\nspec: {generators: [{chart: operators-installer, csv: OLD}]}\n"},
        {"set.yaml": helm_release(under("values:", values("${OLD}")))},
        {
            "kustomization.yaml": "resources: [ops.yaml]\n"
            "patches: [{target: {kind: HelmRelease}, patch: /spec/values OLD}]"
        },
    ],
)
def test_a_change_to_what_cannot_be_read_is_a_change_and_fails_a_strict_check(fleet, files):
    fleet.write({"ops.yaml": helm_release(under("values:", values())), **files})
    fleet.commit()
    assert fleet.run(*PLAN, "--strict").code == 0
    fleet.write({name: text.replace("OLD", "NEW") for name, text in files.items()})
    result = fleet.run(*PLAN)
    assert result.code == 2 and "change what `plan` cannot read" in result.out
    assert fleet.run(*PLAN, "--strict").code == 1


def test_strict_wants_the_route_of_a_changed_pin(fleet):
    fleet.write({"ops.yaml": values()})
    fleet.commit()
    fleet.write({"ops.yaml": values("1.0.1")})
    result = fleet.run(*PLAN, "--strict", "-f", "ops.yaml")
    assert result.code == 1 and "the route of default/a is not known" in result.err
    assert fleet.run(*PLAN, "--strict", "--catalog=catalog=../catalog").code == 2


@pytest.mark.parametrize("ref", ["mian", "--output=x", "main\nmain"])
def test_a_ref_that_git_lacks_is_named(two, ref):
    two.run("plan", f"--from-ref={ref}").assert_error("Git has no such commit")
