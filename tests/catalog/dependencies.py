"""What OLM installs beside a bundle, and which packages cannot be installed from this catalog alone."""

import json

from operators_installer.olm.versions import in_range
from tests.cluster.catalogs.reader import property_values

REQUIREMENTS = ("olm.package.required", "olm.gvk.required")
NOT_MODELLED = ("olm.constraint", "olm.label.required")


class Dependencies:
    def __init__(self, graphs):
        self.usable, self.left_out = dict(graphs), {}  # left_out says why, by package
        self._providers = {}
        # Leaving one package out can take away what another one needs.
        while lacking := {name: why for name, graph in self.usable.items() if (why := self._lack(graph))}:
            self.left_out |= lacking
            self.usable = {name: graph for name, graph in self.usable.items() if name not in lacking}
            self._providers = {}

    def must_move(self, csvs):
        """Whether these versions of one package want different versions of another."""
        providers = {self._provider(*each) for csv in csvs for each in _requirements(csv)}
        return len({provider.package for provider in providers}) < len(providers)

    def _lack(self, graph):
        for csv in graph.csvs.values():
            for kind in NOT_MODELLED:
                if property_values(csv.blob, kind):
                    return f"{csv.name} has an {kind}, which this test cannot evaluate"
            for kind, wanted in _requirements(csv):
                if not self._provider(kind, wanted):
                    return f"{csv.name} requires {' '.join(wanted.values())}, which nothing here provides"
        return ""

    def _provider(self, kind, wanted):
        """The bundle that OLM prefers for a requirement, or None."""
        key = json.dumps(wanted, sort_keys=True)
        if key not in self._providers:
            channels = (channel for graph in self.usable.values() for channel in graph.channels.values())
            candidates = (csv for channel in channels for csv in channel.chain if csv.installable)
            self._providers[key] = next((csv for csv in candidates if _provides(csv, kind, wanted)), None)
        return self._providers[key]


def _requirements(csv):
    """Without those that the bundle meets itself."""
    stated = ((kind, wanted) for kind in REQUIREMENTS for wanted in property_values(csv.blob, kind))
    return [each for each in stated if not _provides(csv, *each)]


def _provides(csv, kind, wanted):
    if kind == "olm.gvk.required":
        return wanted in property_values(csv.blob, "olm.gvk")
    return csv.package == wanted["packageName"] and in_range(csv.version, wanted["versionRange"])
