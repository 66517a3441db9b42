"""Names that are stored in users' clusters. The chart and the Argo CD health check use them too."""

import hashlib

PRODUCT = "operators-installer"
CONDITION = "Pinned"
RECHECKED = "RouteRechecked"  # a condition too, so that one write sets it and takes OLM's failure away

# Rendered by the chart on a Subscription, beside the annotations of rules.py.
RUN = f"{PRODUCT}/run"
APPROVES = f"{PRODUCT}/approves"  # of an Automatic one: FIRST_INSTALL or UPGRADES
FIRST_INSTALL, UPGRADES = "first-install", "upgrades"
PACKAGE = f"{PRODUCT}/package"  # of one that is not named after it
FOUND = f"{PRODUCT}/found-in-revision"  # on whatever a revision has taken over

# Written by the Jobs on a Subscription.
PIN = f"{PRODUCT}/pin"  # with its rules, where the chart does not render the Subscription
SYNCED = f"{PRODUCT}/synced"
DRIFTED = f"{PRODUCT}/drifted"
DRIFT = f"{PRODUCT}/drift"
REFUSED = f"{PRODUCT}/refused"
REFUSAL = f"{PRODUCT}/refusal"
WAKE = f"{PRODUCT}/wake"
# Ends WAKE while OLM must be woken once more, after a deleted guard has really gone.
REMOVING_GUARD = "-removing-guard"
# Left by a Job of 0.1.0 that had deleted the CSV, until the pin runs.
DOWNGRADED_FROM = f"{PRODUCT}/downgraded-from"
REINSTALLED_FROM = f"{PRODUCT}/reinstalled-from"

# On a handover's Subscription.
HANDOVER_SUFFIX = "-handover"
HANDOVER_FROM = f"{PRODUCT}/handover-from"  # also on the InstallPlan, once that is approved
HANDOVER_RUN = f"{PRODUCT}/handover-run"
HANDOVER_WAY = f"{PRODUCT}/handover-way"
ORIGIN_RAN = f"{PRODUCT}/origin-ran"
ORIGIN_REPLACES = f"{PRODUCT}/origin-replaces"

# On a CSV that a handover has hidden: what its PROPERTIES were.
HIDDEN_PROPERTIES = f"{PRODUCT}/hidden-properties"

# On a guard CSV.
GUARD_SUFFIX = "-pin-guard"
GUARD_LABEL = f"{PRODUCT}/guard"
GUARD_PIN = f"{PRODUCT}/pin"
GUARD_CEILING = f"{PRODUCT}/ceiling"

# On an InstallPlan, with RUN and PIN.
APPROVED_BY = f"{PRODUCT}/approved-by"

# On the uninstall Job, for its next pod.
REMOVING = f"{PRODUCT}/removing"

# OLM's own.
PROPERTIES = "operatorframework.io/properties"
COPIED_FROM = "olm.copiedFrom"
OWNER = "olm.owner"
SPEC_HASH = "olm.deployment-spec-hash"
TARGETS = "olm.targetNamespaces"
GENERATED_BY = "olm.generated-by"


def guard_name(subscription: str) -> str:
    """The name of its guard, in at most 63 characters: OLM uses a CSV's name as a label value."""
    if len(subscription) > 53:
        digest = hashlib.sha256(subscription.encode()).hexdigest()[:8]
        subscription = f"{subscription[:44].rstrip('.-')}-{digest}"
    return subscription + GUARD_SUFFIX
