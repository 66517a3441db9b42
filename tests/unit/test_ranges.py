"""Every answer in the table is that of github.com/blang/semver v4.0.0, which OLM uses."""

import pytest

from operators_installer.olm.versions import in_range, parse_version

VERSIONS = [
    "0.9.0",
    "1.0.0-rc.1",
    "1.0.0",
    "1.0.5+7",
    "1.1.0",
    "1.2.0-hotfix",
    "1.2.0",
    "1.2.9",
    "1.3.0",
    "2.0.0",
]
# For each of VERSIONS, Y if it is in the range. None where the library returns an error.
ANSWERS = {
    # Plain comparisons
    "1.2.0": "......Y...",
    "=1.2.0": "......Y...",
    "==1.2.0": "......Y...",
    "!1.2.0": "YYYYYY.YYY",
    "!=1.2.0": "YYYYYY.YYY",
    "<1.2.0": "YYYYYY....",
    "<=1.2.0": "YYYYYYY...",
    ">1.2.0": ".......YYY",
    ">=1.2.0": "......YYYY",
    "1.0.5+8": "...Y......",
    ">1.0.0-rc.0 <1.0.0": ".Y........",
    ">=1.0.0 <2.0.0 !1.2.0": "..YYYY.YY.",
    "<1.0.0 || >=1.2.0 <1.3.0 || 2.0.0": "YY....YY.Y",
    # Spaces, and words of one byte
    ">= 1.1.0  <  1.3.0": "....YYYY..",
    " >1.2.0 ": ".......YYY",
    "> =1.2.0": "......YYYY",
    "!= 1.2.0": "YYYYYY.YYY",
    "! 1.2.0": "......Y...",
    ">=1.0.0 , <1.2.0": "..YYYY....",
    "1.0.0 - 1.2.0": "..........",
    "1.0.0 | 1.2.0": "..........",
    "1.0.0 é": None,
    "\t>1.2.0": ".......YYY",
    ">1.0.0\t<1.2.0": None,
    ">=1.0.0, <1.2.0": None,
    "1.0.0||1.2.0": None,
    # Wildcards
    "1.2.x": "......YY..",
    "=1.2.x": "......YY..",
    "==1.2.x": "......YY..",
    "!1.2.x": "..........",
    "!=1.2.x": "..........",
    "<1.2.x": "YYYYYY....",
    "<=1.2.x": "YYYYYYYY..",
    ">1.2.x": "........YY",
    ">=1.2.x": "......YYYY",
    "1.x": "..YYYYYYY.",
    "=1.x": "..YYYYYYY.",
    "==1.x": "..YYYYYYY.",
    "!1.x": "..........",
    "!=1.x": "..........",
    "<1.x": "YY........",
    "<=1.x": "YYYYYYYYY.",
    ">1.x": ".........Y",
    ">=1.x": "..YYYYYYYY",
    "1.x.x": "..YY......",
    ">1.x.x": "....YYYYYY",
    "<=1.x.x": "YYYY......",
    ">=1.0.x <1.2.x": "..YYYY....",
    ">=1.x.3": "...YYYYYYY",
    "1.x.3": None,
    "~1.2.x": "......Y...",
    "^1.x": "..Y.......",
    ">=v1.2.x": "......Y...",
    ">01.x": ".........Y",
    ">=01.x": None,
    "1.x.x.x": None,
    "1.2.X": None,
    "x": None,
    "x.x": None,
    "*": None,
    "1.*": None,
    # An x that was not meant as one
    "1.2.0-hotfix": None,
    "!1.2.0-hotfix": None,
    "<1.2.0-hotfix": "YYYYY.....",
    "<=1.2.0-hotfix": None,
    ">1.2.0-hotfix": None,
    ">=1.2.0-hotfix": ".....YYYYY",
    "<=1.2.0+x": None,
    "<1.2.0-a.x": "YYYYY.....",
    # Malformed, or nearly
    "": None,
    "||": None,
    "|| 1.0.0": None,
    "1.0.0 ||": None,
    ">=": None,
    ">=1.2": None,
    "v1.2.0": None,
    ">=v1.2.0": None,
    "~1.2.0": None,
    "^1.2.0": None,
    "=>1.2.0": None,
    "01.2.0": None,
    "1.2.0-01": None,
    "<18446744073709551615.0.0": "YYYYYYYYYY",
    "<18446744073709551616.0.0": None,
}


@pytest.mark.parametrize(("text", "answers"), ANSWERS.items())
def test_range_is_read_as_olm_reads_it(text, answers):
    expected = [mark == "Y" for mark in answers] if answers else [None] * len(VERSIONS)
    assert [in_range(parse_version(version), text) for version in VERSIONS] == expected


def test_empty_alternative_is_unusable():
    """The library accepts it, and panics on any version that the alternatives before it leave out."""
    assert in_range(parse_version("2.0.0"), "1.0.0 || || 2.0.0") is None
