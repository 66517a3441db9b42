"""Packages for generated tests: versions 1.0.0, 1.1.0 and so on, which a publisher adds and withdraws."""

from dataclasses import dataclass, field

from hypothesis import strategies as st

from tests.cluster import Bundle, Package

MOST_VERSIONS = 6
LIBRARY = "library"  # never pinned: OLM subscribes to it for whoever requires it
IMAGES = "slow-start-8", "slow-start-25", "never-ready"


def version(minor):
    return f"1.{minor}.0"


@dataclass
class History:
    """Versions are given by their minor number."""

    name: str
    released: int
    images: dict[int, str] = field(default_factory=dict)
    leap: int = 0  # this version's skipRange covers all before it
    recent: int = 0  # the channel `fast` and the catalog `mirror` start here
    requires: dict[str, str] = field(default_factory=dict)
    requires_since: int = 0
    delivery: str = "inline"
    unusable: dict[int, str] = field(default_factory=dict)  # bundle images that OLM cannot unpack
    skipped: set[int] = field(default_factory=set)
    dropped: set[int] = field(default_factory=set)  # skipped, and no longer listed either

    def withdraw(self, minor, drop):
        if 0 < minor < self.released - 1:
            self.skipped.add(minor)
            self.dropped |= {minor} if drop else set()

    def package(self, mirrored=False):
        listed = [minor for minor in range(self.released) if minor not in self.dropped]
        bundles = [self._bundle(minor) for minor in listed if minor >= self.recent or not mirrored]
        return Package(self.name, bundles, delivery=self.delivery)

    def _bundle(self, minor):
        previous = max((each for each in range(minor) if each not in self.skipped), default=None)
        skips = [] if previous is None or minor in self.skipped else range(previous + 1, minor)
        return Bundle(
            version(minor),
            replaces="" if previous is None else f"{self.name}.v{version(previous)}",
            skips=[f"{self.name}.v{version(each)}" for each in skips],
            skip_range=f"<{version(minor)}" if minor and minor == self.leap else "",
            channels=["stable", "fast"] if minor >= self.recent else ["stable"],
            requires=self.requires if minor >= self.requires_since else {},
            delivery=self.unusable.get(minor),
            operator_image=f"registry.test/{self.images.get(minor, 'operator')}",
        )


def histories(name, may_require=()):
    needs = st.sampled_from([{}, *({package: f">={version(minor)}"} for package, minor in may_require)])
    return st.builds(
        History,
        name=st.just(name),
        released=st.integers(3, MOST_VERSIONS - 1),
        images=st.dictionaries(st.integers(0, 3), st.sampled_from(IMAGES), max_size=1),
        leap=st.sampled_from([0, 0, 2, 3]),
        recent=st.integers(0, 2),
        requires=needs,
        requires_since=st.integers(0, 2),
        delivery=st.sampled_from(["inline", "inline", "image"]),
        unusable=st.sampled_from([*[{}] * 28, {1: "broken-image"}, {2: "missing-image"}]),
        skipped=st.sampled_from([(), (), (1,)]).map(set),
    )
