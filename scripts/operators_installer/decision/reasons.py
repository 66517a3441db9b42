"""The stable reasons, shared by the log, Events, the termination message and the `Pinned` condition."""

from enum import Enum


class Reason(str, Enum):
    INSTALLED = "Installed"
    UNINSTALLED = "Uninstalled"
    UNINSTALL_SKIPPED = "UninstallSkipped"
    CHECK_SKIPPED = "CheckSkipped"
    SUPERSEDED = "Superseded"

    WAITING_FOR_SUBSCRIPTION = "WaitingForSubscription"
    WAITING_FOR_OLM = "WaitingForOLM"
    WAITING_FOR_PLAN = "WaitingForPlan"
    WAITING_FOR_APPROVAL = "WaitingForApproval"
    WAITING_FOR_GUARD = "WaitingForGuard"
    UNPACKING = "Unpacking"
    PLAN_APPROVED = "PlanApproved"
    INSTALLING = "Installing"
    ROLLING_OUT = "RollingOut"
    DOWNGRADING = "Downgrading"
    REINSTALLING = "Reinstalling"

    PIN_CHANGED = "PinChanged"
    PIN_NOT_HELD = "PinNotHeld"
    VERSION_MISMATCH = "VersionMismatch"
    PLAN_SKIPS_PIN = "PlanSkipsPin"
    HOPS_DISABLED = "IntermediateUpgradesDisabled"
    PLAN_BLOCKED = "PlanBlocked"
    PLAN_STALE = "PlanStale"
    PIN_VERSION_UNKNOWN = "PinVersionUnknown"
    PIN_VERSION_CONFLICT = "PinVersionConflict"
    VERSION_ORDER_UNKNOWN = "VersionOrderUnknown"
    NO_UPGRADE_PATH = "NoUpgradePath"
    REMOVAL_BLOCKED = "RemovalBlocked"
    GUARD_CANNOT_HOLD = "GuardCannotHold"
    DOWNGRADE_BLOCKED = "DowngradeBlocked"
    REINSTALL_BLOCKED = "ReinstallBlocked"
    HANDOVER_UNFINISHED = "HandoverUnfinished"

    SOURCE_MISSING = "SourceMissing"
    PACKAGE_NOT_FOUND = "PackageNotFound"
    CHANNEL_NOT_FOUND = "ChannelNotFound"
    CSV_NOT_FOUND = "CSVNotFound"
    CATALOG_UNAVAILABLE = "CatalogUnavailable"
    RESOLUTION_FAILED = "ResolutionFailed"
    NAMESPACE_WEDGED = "NamespaceWedged"
    DEPRECATED = "Deprecated"
    UNPACK_FAILED = "UnpackFailed"
    NO_OPERATOR_GROUP = "NoOperatorGroup"
    TOO_MANY_OPERATOR_GROUPS = "TooManyOperatorGroups"
    UNSUPPORTED_INSTALL_MODE = "UnsupportedInstallMode"
    NOT_UPGRADEABLE = "OperatorNotUpgradeable"
    REQUIREMENTS_NOT_MET = "RequirementsNotMet"
    DEPENDENCY_FAILED = "DependencyFailed"
    PLAN_STALLED = "PlanStalled"
    PLAN_FAILED = "PlanFailed"
    CSV_FAILED = "CSVFailed"
    DEPLOYMENT_CHANGED = "DeploymentChanged"
    CSV_ORPHANED = "CSVOrphaned"
    CSV_NAME_TAKEN = "CSVNameTaken"
    DUPLICATE_SUBSCRIPTION = "DuplicateSubscription"

    OLM_NOT_INSTALLED = "OLMNotInstalled"
    PERMISSION_MISSING = "PermissionMissing"
    UNAUTHORIZED = "Unauthorized"
    API_UNAVAILABLE = "APIUnavailable"
    REQUEST_REJECTED = "RequestRejected"

    PIN_RECORDED = "PinRecorded"
    GUARD_SET = "GuardSet"
    GUARD_REMOVED = "GuardRemoved"
    CSV_ADOPTED = "CSVAdopted"
    CSV_REMOVED = "CSVRemoved"
    HANDOVER_BEGUN = "HandoverBegun"
    HANDOVER_STEP = "HandoverStep"
    HANDOVER_UNDONE = "HandoverUndone"
    PLAN_REPLACED = "PlanReplaced"
    SUBSCRIPTION_RESET = "SubscriptionReset"
    OLM_WOKEN = "OLMWoken"

    def __str__(self) -> str:
        return self.value


# What every healthy install passes through. Any other wait is a problem.
ROUTINE = frozenset(
    {
        Reason.WAITING_FOR_SUBSCRIPTION,
        Reason.WAITING_FOR_OLM,
        Reason.WAITING_FOR_PLAN,
        Reason.WAITING_FOR_APPROVAL,
        Reason.WAITING_FOR_GUARD,
        Reason.UNPACKING,
        Reason.PLAN_APPROVED,
        Reason.INSTALLING,
        Reason.ROLLING_OUT,
        Reason.DOWNGRADING,
        Reason.REINSTALLING,
    }
)
