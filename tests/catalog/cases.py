"""One change of values in one namespace, and what the command line predicts for it."""

from dataclasses import dataclass

from operators_installer.cli.catalog.packages import Catalogs
from operators_installer.cli.dry_run.old_values import pins_of, start_after
from operators_installer.cli.dry_run.routes import dry_runs
from operators_installer.cli.values.chart import render

SOURCE = "catalog"
RULES = {
    "hops": "automaticIntermediateManualUpgrades",
    "hold": "holdAtPin",
    "allow_downgrade": "allowDowngrade",
    "allow_reinstall": "allowReinstall",
}


@dataclass(frozen=True, eq=False)
class Case:
    kind: str
    catalogs: Catalogs
    before: list[dict]  # operators, without their namespace and source
    after: list[dict]
    packages: tuple = ()  # to serve in the case's own namespace, in place of the cluster's catalog

    @property
    def is_guarded(self):
        return bool(self.after[0].get("holdAtPin"))

    def routes(self):
        return list(
            routes_from(start_after(self.catalogs, as_pins(self.before), as_pins(self.after))).values()
        )

    def can_be_set_up(self):
        """The first versions install, and the catalog has all that either sync requires."""
        first = routes_from(start_after(self.catalogs, [], as_pins(self.before))).values()
        is_lacking = any(each.is_certain and each.unknown for each in self.routes())
        return not (is_lacking or any(each.refusal or each.unknown or each.may_vary for each in first))

    def __str__(self):
        return ", ".join(
            f"{old['csv']} ({old['channel']}) to {new['csv']} ({new['channel']})"
            f" [{' '.join(name for name, key in RULES.items() if new.get(key))}]"
            for old, new in zip(self.before, self.after, strict=True)
        )


def routes_from(start):
    found = {name: route for run in dry_runs(start) for name, route in run.routes.items()}
    return {each.subscription: found[each.subscription] for each in start.snapshot.pins}


def operator_at(entry, rules):
    return {"name": entry.package, "csv": entry.name, "channel": entry.channel, **rules}


def as_pins(operators):
    return pins_of(_rendered(operators))["site"]


def as_operators(pins):
    return [
        {"name": pin.subscription, "csv": pin.csv, "channel": pin.channel}
        | {key: getattr(pin, name) for name, key in RULES.items()}
        for pin in pins
    ]


def random_rules(chance):
    rules = {RULES["hops"]: chance.random() < 0.85, "holdAtPin": chance.random() < 0.6}
    may_reinstall = rules["holdAtPin"] and chance.random() < 0.2
    return rules | {"allowDowngrade": chance.random() < 0.75, "allowReinstall": may_reinstall}


def _rendered(operators):
    defaults = {"source": SOURCE, "sourceNamespace": "olm", "installPlanApproval": "Manual"}
    return render({"operators": operators, "operatorDefaults": defaults}, "site")
