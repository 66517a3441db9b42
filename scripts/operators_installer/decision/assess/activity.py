"""What an operator has reached so far. A new member of either set is news."""

from __future__ import annotations

from operators_installer.decision.namespace import Operator


def progress_of(ours: Operator) -> set[str]:
    """The CSVs that are approved or run. A new one renews the operator's own budget."""
    running = {f"{csv.name} runs" for csv in ours.csvs if csv.running}
    return running | {f"{csv.name} is approved" for plan, csv in ours.planned if plan.approved}


def signs_of_work(ours: Operator) -> set[str]:
    """What OLM has done for it. Anything new shows the Job's other operators that OLM is at work."""
    subscription = ours.subscription
    return {
        *(f"{csv.name} is planned" for _, csv in ours.planned),
        *(f"{csv.name} is {csv.phase}" for csv in ours.csvs),
        *(f"OLM says {each.get('type')}" for each in subscription.conditions),
        f"OLM offers {subscription.current_csv}",
        f"OLM has recorded {subscription.installed_csv}",
    }
