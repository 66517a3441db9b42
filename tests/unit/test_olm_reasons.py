"""Every reason in OLM's API types (operator-framework/api v0.45.0) has been thought about."""

import re

import pytest

from operators_installer.decision.assess.olm_reasons import CSV_ADVICE, PLAN_ADVICE
from operators_installer.decision.reasons import ROUTINE
from tests.support.paths import CHART, ROOT

API_VERSION = "v0.45.0"
# A healthy CSV passes through these, though it can stay in RequirementsNotMet or InstallWaiting.
CSV_ROUTINE = """
    RequirementsUnknown RequirementsNotMet AllRequirementsMet InstallWaiting InstallSucceeded NeedsReinstall
    NeedsCertRotation APIServiceResourcesNeedReinstall DetectedClusterChange BeingReplaced Replaced Copied
"""
CSV_REASONS = """
    RequirementsUnknown RequirementsNotMet AllRequirementsMet OwnerConflict InstallComponentFailed
    InstallComponentFailedNoRetry InvalidInstallStrategy InstallWaiting InstallSucceeded InstallCheckFailed
    ComponentUnhealthy BeingReplaced Replaced NeedsReinstall NeedsCertRotation APIServiceResourceIssue
    APIServiceResourcesNeedReinstall APIServiceInstallFailed Copied InvalidInstallModes NoTargetNamespaces
    UnsupportedOperatorGroup NoOperatorGroup TooManyOperatorGroups InterOperatorGroupOwnerConflict
    CannotModifyStaticOperatorGroupProvidedAPIs DetectedClusterChange InvalidWebhookDescription
    OperatorConditionNotUpgradeable WaitingOnCleanup
"""
NEVER_SET = {"WaitingOnCleanup"}

# A plan's reason is only ever InstallComponentFailed or InstallCheckFailed, so its message tells the cause.
# Each of these is worded as OLM or the API server words it, beside a piece of the advice that fits.
PLAN_MESSAGES = {
    "error creating csv a.v1.0.0: clusterserviceversions.operators.coreos.com is forbidden: User "
    '"system:serviceaccount:ns:sa" cannot create resource "clusterserviceversions"': "Grant it",
    'error creating role r: roles.rbac.authorization.k8s.io "r" is forbidden: user "sa" (groups=[]) is '
    "attempting to grant RBAC permissions not currently held:": "Grant it",
    'error updating service: s: services "s" is forbidden: exceeded quota: q': "ResourceQuota",
    'error validating existing CRs against new CRD\'s schema for "widgets.a.test": error validating '
    'a.test/v1, Kind=Widget "ns/w": updated validation is too restrictive': "delete that resource",
    'error validating existing CRs against new CRD\'s schema for "widgets.a.test": conversion webhook for '
    "a.test/v1, Kind=Widget failed": "conversion webhook",
    'error validating existing CRs against new CRD\'s schema for "widgets.a.test": widgets.a.test is '
    'forbidden: User "sa" cannot list resource "widgets"': "Grant it",
    'risk of data loss updating "widgets.a.test": new CRD removes version v1 that is listed as a stored '
    "version on the existing CRD": "storedVersions",
    "api-server resource not found installing PodDisruptionBudget x: GroupVersionKind policy/v1beta1, "
    "Kind=PodDisruptionBudget not found on the cluster.": "an API that this cluster lacks",
    'error finding unpacked bundle configmap for ref {ConfigMap 4d}: configmap "4d" not found': "a new plan",
    'error creating csv a.v1.0.0: Internal error occurred: failed calling webhook "w"': "does not answer",
    'error creating csv a.v1.0.0: admission webhook "w" denied the request: no': "refuses",
    "no operator group found that is managing this namespace": "selects no namespace",
    "please make sure the service account exists. sa=sa operatorgroup=ns/group": "ServiceAccount",
    "more than one operator group(s) are managing this namespace count=2": "exactly one",
}


def test_list_of_reasons_is_that_of_the_pinned_olm():
    """When this fails, compare CSV_REASONS with the new clusterserviceversion_types.go."""
    modules = (ROOT / "tests/cluster/tools/go/olm/go.mod").read_text()
    assert f"github.com/operator-framework/api {API_VERSION}" in modules


def test_each_csv_reason_is_in_exactly_one_table():
    assert sorted([*CSV_ADVICE, *CSV_ROUTINE.split(), *NEVER_SET]) == sorted(CSV_REASONS.split())


def test_no_problem_passes_for_progress():
    assert ROUTINE.isdisjoint(advice.reason for advice in CSV_ADVICE.values())


@pytest.mark.parametrize(("message", "expected"), PLAN_MESSAGES.items())
def test_first_phrase_that_matches_gives_the_fitting_advice(message, expected):
    assert expected in next(advice for phrase, advice in PLAN_ADVICE if phrase in message)


def test_each_phrase_has_an_example():
    assert [phrase for phrase, _ in PLAN_ADVICE if not any(phrase in each for each in PLAN_MESSAGES)] == []


def test_advice_names_only_values_that_exist():
    texts = [*(advice.text for advice in CSV_ADVICE.values()), *(text for _, text in PLAN_ADVICE)]
    fields_of_olm = {"selector", "staticProvidedAPIs", "olm.providedAPIs", "status.storedVersions"}
    schema = (CHART / "values.schema.json").read_text()
    named = set(re.findall(r"`(.+?)`", " ".join(texts)))
    assert {name for name in named if f'"{name}"' not in schema} == fields_of_olm
