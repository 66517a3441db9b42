"""A catalog's upgrade graphs, and where OLM's resolver can go in them. The Jobs are judged by this."""

from dataclasses import dataclass

from operators_installer.olm.versions import Version, in_range, parse_version
from tests.cluster.catalogs.reader import property_values


@dataclass(frozen=True, eq=False)
class Csv:
    package: str
    name: str
    version: Version
    rank: tuple  # version, then release. Twins, which differ only in build metadata, have the same.
    build: str
    blob: dict

    @property
    def installable(self):
        """OLM refuses a bundle with this property. The newer olm.deprecations only warn."""
        return not property_values(self.blob, "olm.deprecated")


@dataclass(frozen=True, eq=False)
class Channel:
    name: str
    entries: dict[Csv, dict]
    chain: list[Csv]  # all that OLM upgrades to, head first

    def successors(self, installed):
        """What a guard can make OLM offer. Of equal versions that is only the one nearest the head."""
        offers = {}
        for csv in self.chain:
            entry = self.entries[csv]
            replaced = installed.name in (entry.get("replaces"), *entry.get("skips", ()))
            covered = in_range(installed.version, entry.get("skipRange", ""))
            if csv is not installed and csv.installable and (replaced or covered):
                offers.setdefault(csv.version, csv)
        return list(offers.values())

    def has_path(self, start, pin):
        """Whether upgrades lead from start to pin without going past it."""
        seen, frontier = {start}, [start]
        while frontier:
            found = {csv for csv in self.successors(frontier.pop()) if csv.rank <= pin.rank} - seen
            seen |= found
            frontier += found
        return pin in seen


@dataclass(frozen=True, eq=False)
class Graph:
    """One package."""

    name: str
    csvs: dict[str, Csv]
    channels: dict[str, Channel]  # in the resolver's order: the default one, then by name


def read_graphs(blobs):
    """By package, from blobs that opm has validated."""
    by_package = {blob["name"]: [] for blob in blobs if blob["schema"] == "olm.package"}
    for blob in blobs:
        if blob["schema"] in ("olm.bundle", "olm.channel"):
            by_package[blob["package"]].append(blob)
    packages = sorted((blob for blob in blobs if blob["schema"] == "olm.package"), key=lambda b: b["name"])
    return {package["name"]: _graph(package, by_package[package["name"]]) for package in packages}


def _graph(package, blobs):
    csvs = {blob["name"]: _csv(blob) for blob in blobs if blob["schema"] == "olm.bundle"}
    channels = [_channel(blob, csvs) for blob in blobs if blob["schema"] == "olm.channel"]
    channels.sort(key=lambda channel: (channel.name != package["defaultChannel"], channel.name))
    return Graph(package["name"], csvs, {channel.name: channel for channel in channels})


def _csv(blob):
    (identity,) = property_values(blob, "olm.package")
    version, release = parse_version(identity["version"]), identity.get("release")
    # A release is ordered like a prerelease, and comes after the same version without one.
    rank = (version, parse_version(f"0.0.0-{release}").prerelease if release else ())
    return Csv(blob["package"], blob["name"], version, rank, identity["version"].partition("+")[2], blob)


def _channel(blob, csvs):
    entries = {entry["name"]: entry for entry in blob["entries"]}
    skipped = {name for entry in entries.values() for name in entry.get("skips", ())}
    (name,) = entries.keys() - skipped - {entry.get("replaces") for entry in entries.values()}
    line = []
    while name in entries and name not in line:
        line.append(name)
        name = entries[name].get("replaces")
    chain = [csvs[name] for name in line if name not in skipped]
    return Channel(blob["name"], {csvs[name]: entry for name, entry in entries.items()}, chain)
