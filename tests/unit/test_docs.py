"""The manual stays complete, and whatever points into it leads somewhere."""

import re
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt

from operators_installer.decision.reasons import Reason
from tests.support.paths import ROOT

MARKDOWN = MarkdownIt().enable("table")
PAGES = [
    page
    for pattern in ("*.md", "docs/**/*.md", "charts/*/*.md", "examples/**/*.md")
    for page in ROOT.glob(pattern)
]


def anchors(page):
    """As GitHub makes them from the headings."""
    tokens = MARKDOWN.parse(page.read_text(encoding="utf-8"))
    headings = [tokens[index + 1] for index, each in enumerate(tokens) if each.type == "heading_open"]
    texts = ("".join(part.content for part in heading.children) for heading in headings)
    return {re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in texts}


def links(page):
    tokens = MARKDOWN.parse(page.read_text(encoding="utf-8"))
    parts = (part for token in tokens for part in token.children or ())
    return [part.attrs["href"] for part in parts if part.type == "link_open"]


def leads_somewhere(link, start):
    """`start` is the file that the link is relative to."""
    url = urlsplit(link)
    if url.scheme:
        return True
    target = start.parent / unquote(url.path) if url.path else start
    return target.exists() and (not url.fragment or unquote(url.fragment) in anchors(target))


def broken_links(page):
    return [link for link in links(page) if not leads_somewhere(link, page)]


def test_a_missing_file_or_heading_counts_as_broken(tmp_path):
    (tmp_path / "other.md").write_text("## The Jobs' `image`\n\n```sh\n# comment\n```\n")
    page = tmp_path / "page.md"
    good = ["other.md", "other.md#the-jobs-image", "#top", "https://example.com/gone.md"]
    bad = ["gone.md", "other.md#top", "other.md#comment", "#the-jobs-image"]
    page.write_text("# Top\n\n| Link |\n|---|\n" + "".join(f"| [text]({link}) |\n" for link in good + bad))
    assert broken_links(page) == bad


def test_every_link_and_anchor_leads_somewhere():
    assert any(map(links, PAGES))
    assert [(str(page.relative_to(ROOT)), link) for page in PAGES for link in broken_links(page)] == []


def test_pages_that_the_code_and_the_examples_name_exist():
    patterns = "scripts/**/*.py", "charts/**/*.*", "examples/**/*.*", "image/*", "Makefile"
    files = [each for pattern in patterns for each in ROOT.glob(pattern) if each.is_file()]
    named = [
        (str(file.relative_to(ROOT)), link)
        for file in files
        for link in re.findall(r"\bdocs/[\w/-]+\.md(?:#[\w-]+)?", file.read_text("utf-8", errors="replace"))
    ]
    assert named
    assert [(file, link) for file, link in named if not leads_somewhere(link, ROOT / "README.md")] == []


def test_troubleshooting_has_one_entry_for_each_reason():
    text = (ROOT / "docs/reference/troubleshooting.md").read_text()
    events = text.partition("## Events that need nothing")[2].partition("\n## ")[0]
    entries = re.findall(r"^### (.+)$", text, re.MULTILINE) + re.findall(r"`(\w+)`", events)
    assert sorted(entries) == sorted(reason.value for reason in Reason)


def test_the_manual_stays_short_and_the_readme_leads_to_each_page():
    pages = list(ROOT.glob("docs/**/*.md"))
    assert sum(len(each.read_text().split()) for each in (ROOT / "README.md", *pages)) <= 20_000
    assert {each.relative_to(ROOT).as_posix() for each in pages} <= set(links(ROOT / "README.md"))
