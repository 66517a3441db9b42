"""Short names for values and bundles that many tests use."""

from tests.cluster import Bundle
from tests.support.site import HOPS

HOLD = {"holdAtPin": True}
CLIMB = HOLD | HOPS
DOWNGRADE = {"allowDowngrade": True}
REINSTALL = CLIMB | {"allowReinstall": True}


def retries(count):
    return {f"installPlan{role}Retries": count for role in ("Approver", "Verifier")}


def slow(version, seconds, **options):
    return Bundle(version, operator_image=f"registry.test/slow-start-{seconds}", **options)


def never_ready(version, **options):
    return Bundle(version, operator_image="registry.test/never-ready", **options)


def skipping(skipped="1.1.0", before="1.0.0", after="1.2.0"):
    """Three bundles, of which OLM can install the middle one but never upgrades to it."""
    return [before, skipped, Bundle(after, replaces=before, skips=[skipped])]
