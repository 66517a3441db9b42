"""Every state that some objects of a cluster pass through, also for only a moment."""

import threading

from tests.cluster import wait_until

CONFIG = {"config": {"env": [{"name": "MODE", "value": "set"}]}}


class Recorder:
    def __init__(self, site, kind, name, is_namespaced=True):
        self.states, self.was_deleted = [], False
        self._api, self._key = site.api, (kind, name, site.namespace if is_namespaced else "")
        self._stopped = False
        threading.Thread(target=self._follow, daemon=True).start()
        site.running.append(self)
        self.catch_up()

    def catch_up(self):
        """Returns the states so far. The object must be there, and never have been deleted."""
        uid = self._api.get(*self._key)["metadata"]["uid"]
        wait_until(lambda: self._api.get(*self._key) in self.states[-20:], "the watch to catch up")
        assert not self.was_deleted and {each["metadata"]["uid"] for each in self.states} == {uid}
        return list(self.states)

    def stop(self):
        self._stopped = True

    def _follow(self):
        kind, name, namespace = self._key
        for change, item in self._api.watch(kind, namespace, seconds=1200):
            if self._stopped:
                return
            if item["metadata"]["name"] == name:
                self.was_deleted |= change == "DELETED"
                self.states.append(item)


class Rollouts(Recorder):
    """Of one Deployment, whose Subscription has CONFIG."""

    def __init__(self, site, name):
        super().__init__(site, "Deployment", name)
        self._seen = len(self._templates())

    def without_config(self):
        """The CSVs whose pods OLM has started without it, since the last call."""
        templates = self._templates()
        new, self._seen = templates[self._seen :], len(templates)
        assert new, "nothing was rolled out"
        variables = (
            {each["name"]: each.get("value") for each in pod["spec"]["containers"][0]["env"]} for pod in new
        )
        return [each["OPERATOR_CONDITION_NAME"] for each in variables if "MODE" not in each]

    def _templates(self):
        templates = [each["spec"]["template"] for each in self.catch_up()]
        return [new for old, new in zip([None, *templates], templates, strict=False) if new != old]
