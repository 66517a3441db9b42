"""A CSV's Deployments. Of a Subscription's `config`, the model knows only `env`."""

from tests.model.kube.patches import difference, merged
from tests.model.kube.store import DEPLOYMENTS, SUBSCRIPTIONS, annotations_of, key_of, name_of, status_of

SPEC_HASH = "olm.deployment-spec-hash"


class Deployments:
    def __init__(self, store):
        self._store = store
        self.rollouts = []  # a CSV's name, and the `env` that its new pods got

    def apply(self, csv):
        for wanted in self._wanted(csv):
            stored = self._store.find(DEPLOYMENTS, *key_of(wanted))
            if not stored or _labels(stored) != _labels(wanted):
                self.rollouts.append(
                    (name_of(csv), wanted["spec"]["template"]["spec"]["containers"][0]["env"])
                )
            if stored:
                patch = wanted | {"spec": difference(stored["spec"], wanted["spec"])}
                self._store.patch(DEPLOYMENTS, *key_of(wanted), patch)
            else:
                self._store.create(DEPLOYMENTS, wanted)

    def roll_out(self, csv):
        for wanted in self._wanted(csv):
            if stored := self._store.find(DEPLOYMENTS, *key_of(wanted)):
                counts = dict.fromkeys(
                    ("replicas", "updatedReplicas", "readyReplicas"), stored["spec"]["replicas"]
                )
                status = {**counts, "observedGeneration": stored["metadata"]["generation"]}
                self._store.set_status(DEPLOYMENTS, stored, status)

    def are_outdated(self, csv):
        """OLM goes by the hash that it has written, so it notices no edit of the spec."""
        pairs = ((each, self._store.find(DEPLOYMENTS, *key_of(each))) for each in self._wanted(csv))
        return any(not stored or _labels(stored) != _labels(wanted) for wanted, stored in pairs)

    def _wanted(self, csv):
        namespace = key_of(csv)[0]
        subscriptions = self._store.list(SUBSCRIPTIONS, namespace)
        owners = (each for each in subscriptions if status_of(each).get("installedCSV") == name_of(csv))
        env = next((each["spec"].get("config", {}).get("env", []) for each in owners), [])
        for entry in csv["spec"]["install"]["spec"]["deployments"]:
            containers = [each | {"env": env} for each in entry["spec"]["template"]["spec"]["containers"]]
            metadata = {
                "namespace": namespace,
                "name": entry["name"],
                "labels": {"olm.owner": name_of(csv), SPEC_HASH: str((env, annotations_of(csv)))},
                "ownerReferences": [{"uid": csv["metadata"]["uid"]}],
            }
            template = {"metadata": {"annotations": annotations_of(csv)}, "spec": {"containers": containers}}
            spec = merged({"replicas": 1} | entry["spec"], {"template": template})
            yield {"metadata": metadata, "spec": spec}


def _labels(item):
    return item["metadata"]["labels"]
