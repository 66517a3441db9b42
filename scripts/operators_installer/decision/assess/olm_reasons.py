"""What OLM's reasons and messages mean, and what mends each cause."""

from __future__ import annotations

from typing import NamedTuple

from operators_installer.decision.reasons import Reason


class Advice(NamedTuple):
    reason: Reason
    text: str  # empty where we know no fix, so that only OLM is quoted


def _failed(text: str) -> Advice:
    return Advice(Reason.CSV_FAILED, text)


_ONE_GROUP = "Keep exactly one, and check `operatorGroups` in every release that uses this namespace."
_ADD_GROUP = "Add the namespace to `operatorGroups`."
_TARGETS = "`targetOwnNamespace` and `otherTargetNamespaces`"
_BAD_BUNDLE = "The bundle itself is faulty: pin another version, and tell its publisher."
_NOT_READY = "The operator is not ready. Look at its pods and Events; OLM carries on once it is."
_GRANT = "The OperatorGroup's ServiceAccount lacks that permission. Grant it, and OLM carries on."
_IDLE_GROUP = (
    "The OperatorGroup is missing, selects no namespace, or names a ServiceAccount that does not exist. "
    "Mend that, then change any annotation on the group, so that OLM looks at it again."
)

# By a CSV's `status.reason`.
CSV_ADVICE = {
    "NoOperatorGroup": Advice(Reason.NO_OPERATOR_GROUP, _ADD_GROUP),
    "TooManyOperatorGroups": Advice(Reason.TOO_MANY_OPERATOR_GROUPS, _ONE_GROUP),
    "UnsupportedOperatorGroup": Advice(
        Reason.UNSUPPORTED_INSTALL_MODE, f"Set {_TARGETS} to an install mode that the operator supports."
    ),
    "OperatorConditionNotUpgradeable": Advice(
        Reason.NOT_UPGRADEABLE,
        "The running operator says Upgradeable=False. Do what it asks, or override its OperatorCondition.",
    ),
    "NoTargetNamespaces": _failed("The OperatorGroup selects no namespace. Correct its `selector`."),
    "InterOperatorGroupOwnerConflict": _failed(
        "An operator in another namespace provides the same APIs to a namespace that this one targets. "
        f"Remove one of the two, or keep their targets apart with {_TARGETS}."
    ),
    "CannotModifyStaticOperatorGroupProvidedAPIs": _failed(
        "The OperatorGroup has `staticProvidedAPIs`, so OLM may not add this operator's APIs to it. "
        "Switch that off, or list them in its `olm.providedAPIs` annotation."
    ),
    "OwnerConflict": _failed(
        "Another CSV in this namespace owns one of its CRDs, or something else owns its APIService. "
        "Remove that owner, or do without this operator."
    ),
    "InvalidInstallModes": _failed(_BAD_BUNDLE),
    "InvalidInstallStrategy": _failed(_BAD_BUNDLE),
    "InvalidWebhookDescription": _failed(_BAD_BUNDLE),
    "InstallComponentFailed": _failed(
        "OLM could not write one of the operator's objects, and keeps trying. "
        "If it names a field that `config` sets, correct that."
    ),
    "InstallComponentFailedNoRetry": _failed(
        "OLM was forbidden to write one of the operator's objects, and has stopped trying. "
        "Mend the permission, quota or policy that it names."
    ),
    "InstallCheckFailed": _failed(_NOT_READY),
    "ComponentUnhealthy": _failed(_NOT_READY),
    "APIServiceResourceIssue": _failed(""),
    "APIServiceInstallFailed": _failed(""),
}
# The reasons that an OperatorGroup's targets can cause, and all that lie outside the operator's version.
OF_THE_TARGETS = ("UnsupportedOperatorGroup", "InterOperatorGroupOwnerConflict", "NoTargetNamespaces")
OF_THE_SURROUNDINGS = (
    *OF_THE_TARGETS,
    *("CannotModifyStaticOperatorGroupProvidedAPIs", "OwnerConflict", "InstallComponentFailedNoRetry"),
)


# By a phrase in an InstallPlan's message. The first match counts, since OLM wraps one error in another.
PLAN_ADVICE: tuple[tuple[str, str], ...] = (
    ("is forbidden: User ", _GRANT),
    ("RBAC permissions not currently held", _GRANT),
    ("exceeded quota", "A ResourceQuota is used up. Raise it, and OLM carries on."),
    (
        "conversion webhook for",
        "OLM cannot read the stored resources, because their conversion webhook fails. "
        "Get the operator that serves it running.",
    ),
    (
        "error validating existing CRs",
        "A stored resource does not fit the new version's CRD. Correct or delete that resource.",
    ),
    (
        "is listed as a stored version",
        "The new CRD drops a version in which resources may be stored. Migrate them to a version that it "
        "keeps, then take the dropped one out of the CRD's `status.storedVersions`.",
    ),
    (
        "api-server resource not found",
        "The bundle needs an API that this cluster lacks. "
        "Install what provides it, or pin a version that is made for this cluster.",
    ),
    (
        "error finding unpacked bundle configmap",
        "The unpacked bundle has gone, as it does when its CatalogSource is deleted. "
        "Only a new plan unpacks it again.",
    ),
    ("failed calling webhook", "An admission webhook does not answer. Get it running, or remove it."),
    ("denied the request", "An admission webhook refuses one of the bundle's objects. Have it allow that."),
    ("no operator group found", _IDLE_GROUP),
    ("please make sure the service account exists", _IDLE_GROUP),
    ("more than one operator group", f"The namespace has several OperatorGroups. {_ONE_GROUP}"),
)

_BROKEN_CHANNEL = (
    "The catalog's channel is broken, as after a mirror's version filter. Mirror it again, whole."
)
_UNMET_DEPENDENCY = (
    "Provide what is required: add it to a catalog, or change that operator's pin. "
    "If that pin is several hops away, reach it before you add what requires it."
)

# By a phrase in a failed resolution. One such fault stops every Subscription of the namespace.
RESOLUTION_ADVICE: tuple[tuple[str, str], ...] = (
    ("error using catalogsource", "Mend or delete that CatalogSource: OLM needs every one that is in sight."),
    ("replacement chains", _BROKEN_CHANNEL),
    ("no channel heads", _BROKEN_CHANNEL),
    ("a cycle exists", _BROKEN_CHANNEL),
    ("requires an operator", _UNMET_DEPENDENCY),
    ("is not referenced", "Give that CSV a Subscription, or delete it."),
    (" provide ", "Two packages own the same API. Install only one of them here."),
    ("is deprecated", "The catalog forbids installing that bundle. Pin another version."),
)

# By a phrase in the condition BundleUnpackFailed.
_RETRY_UNPACK = "then delete the failed unpack Job in the catalog's namespace."
UNPACK_ADVICE: tuple[tuple[str, str], ...] = (
    ("ensuring InstallPlan", "Mend the quota or the policy that keeps OLM from creating the plan."),
    ("BackoffLimitExceeded", f"Mend what the unpack pod's log names, {_RETRY_UNPACK}"),
    ("DeadlineExceeded", f"Make the bundle image pullable, {_RETRY_UNPACK}"),
)
