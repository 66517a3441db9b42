"""An API error as a state."""

from __future__ import annotations

from operators_installer.decision.phases import Phase, State, stuck
from operators_installer.decision.reasons import Reason
from operators_installer.job.run_list import Superseded
from operators_installer.kube.api import ApiError


def state_for_error(error: ApiError) -> State:
    if isinstance(error, Superseded):
        message = (
            f"This Job changes nothing, as it is not its release's newest: {error.finding}. "
            "Look at the newest Job. If there is none, run the release again."
        )
        return State(Phase.SUPERSEDED, Reason.SUPERSEDED, message)
    if error.status == 401:
        # Helm deletes a hook's ServiceAccount when it times out, and no token is valid after that.
        message = "The pod's token is rejected. Its ServiceAccount may be gone: run the release again."
        return State(Phase.LOCKED_OUT, Reason.UNAUTHORIZED, message)
    if error.status == 403:
        return stuck(
            Reason.PERMISSION_MISSING,
            f"The Job's ServiceAccount may not {error.verb} {error.target} ({error}). "
            "Restore the Role and RoleBinding that the chart renders, or mend the policy that is named.",
        )
    if error.status == 404 and error.verb == "list":
        return stuck(Reason.OLM_NOT_INSTALLED, f"The cluster does not serve {error.target}. Install OLM.")
    if error.transient:
        return stuck(Reason.API_UNAVAILABLE, f"The API server is not answering as it should: {error}.")
    return stuck(
        Reason.REQUEST_REJECTED, f"The API server rejected a request: {error}. Check admission policies."
    )
