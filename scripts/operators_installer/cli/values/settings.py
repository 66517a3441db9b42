"""What the values decide on a Subscription, as one map: its spec's fields, and its rules' annotations."""

from __future__ import annotations

from operators_installer.cli.values.chart import RULE_KEYS, SPEC_KEYS, WantedSubscription
from operators_installer.kube import fields
from operators_installer.kube.resources import Json
from operators_installer.olm import config, parse
from operators_installer.olm.model import Pin, Subscription

Settings = dict[str, object]

# Each setting's key in the values.
VALUE_KEYS = {**SPEC_KEYS, "config": "config", **RULE_KEYS}


def settings_of(raw: Json) -> Settings:
    found: Settings = {field: fields.text(raw, "spec", field) for field in SPEC_KEYS}
    found["installPlanApproval"] = "Manual" if found["installPlanApproval"] == "Manual" else "Automatic"
    found["config"] = config.normalised(fields.field(raw, "spec", "config"))
    return {**found, **{key: fields.text(raw, "metadata", "annotations", key) for key in RULE_KEYS}}


def wanted_settings(wanted: WantedSubscription) -> Settings:
    return settings_of({"metadata": {"annotations": wanted.rules}, "spec": wanted.spec})


def subscription_with(settings: Settings, name: str, namespace: str) -> Subscription:
    rules = {key: settings[key] for key in RULE_KEYS if settings[key]}
    metadata = {"name": name, "namespace": namespace, "annotations": rules}
    return parse.subscription({"metadata": metadata, "spec": settings})


def pin_with(settings: Settings, name: str) -> Pin:
    """As the chart gives it to the Jobs, which compare the Subscription with it."""
    stated = subscription_with(settings, name, "")
    return stated.declared_pin()._replace(
        channel=stated.channel,
        source=stated.source,
        source_namespace=stated.source_namespace,
        config=tuple(config.digests(stated.config or {}).items()) if stated.manual else None,
    )


def wanted_pin(wanted: WantedSubscription) -> Pin:
    pin = pin_with(wanted_settings(wanted), wanted.name)
    return pin._replace(name=wanted.other_name, foreign=wanted.foreign, catch_up=wanted.catches_up)
