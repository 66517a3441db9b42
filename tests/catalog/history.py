"""What has happened to a namespace's CSVs, also those that were there only for a moment."""

import threading

from tests.cluster import ApiError, ClusterError, wait_until

GUARD_LABEL = "operators-installer/guard"


class History:
    def __init__(self, site):
        self.created = []
        self.removed = []  # by anybody but OLM, which deletes a replaced CSV only in the phase Deleting
        self._site, self._present, self._error, self._stopped = site, set(), None, False
        threading.Thread(target=self._follow, daemon=True).start()
        site.running.append(self)

    def catch_up(self):
        wait_until(lambda: self._error or self._present == set(self._site.phases()), "the watch to catch up")
        if self._error:
            raise ClusterError(f"the watch of CSVs ended: {self._error}")

    def stop(self):
        """The thread ends at the next change, which the namespace's removal brings."""
        self._stopped = True

    def _follow(self):
        try:
            for change, csv in self._site.api.watch(
                "ClusterServiceVersion", self._site.namespace, seconds=3600
            ):
                if self._stopped:
                    return
                if GUARD_LABEL not in csv["metadata"].get("labels", {}):
                    self._record(change, csv["metadata"]["name"], csv.get("status", {}).get("phase"))
            self._error = "the server closed it"
        except ApiError as error:
            self._error = error

    def _record(self, change, name, phase):
        if change == "ADDED":
            self.created.append(name)
            self._present = self._present | {name}
        elif change == "DELETED":
            if phase != "Deleting":
                self.removed.append(name)
            self._present = self._present - {name}
