"""The articles of a MediaWiki XML dump, one at a time."""

from __future__ import annotations

import bz2
import codecs
import gzip
import html
import io
import zlib
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, unquote, urlsplit
from xml.etree.ElementTree import ParseError

import mwxml
import regex
from mwxml.element_iterator import ElementIterator
from mwxml.errors import MalformedXML

from ..errors import InputError
from ..progress import track
from ..text import simplify

_REDIRECT = regex.compile(r"\s*#(?:REDIRECT|重定向)\s*:?\s*\[\[([^\]|]+)", regex.IGNORECASE)
_ROOT = regex.compile(rb"<(mediawiki|page)[\s>]")
_MEGABYTE = 1 << 20
_FAULTS = (ParseError, MalformedXML, EOFError, OSError, zlib.error, ValueError, TypeError, AttributeError, LookupError)


class DamagedDumpError(InputError):
    """A dump that is cut off or malformed. The pages before the fault have been given."""


class Site(NamedTuple):
    #: The address of the main page.
    base: str | None = None
    case_sensitive: bool = False

    def key(self, title: str) -> str:
        """One key for every way to write a link to a page, in either Chinese script."""
        name = " ".join(html.unescape(unquote(title)).partition("#")[0].replace("_", " ").split()).lstrip(": ")
        return simplify(name if self.case_sensitive else name[:1].upper() + name[1:])

    def url(self, title: str) -> str | None:
        if not self.base:
            return None
        head, mark, _ = self.base.rpartition("title=" if "title=" in self.base else "/")
        return head + mark + quote(title.replace(" ", "_"), safe=":/(),")

    @property
    def licence(self) -> str | None:
        """A dump does not state its licence, so only Wikipedia's is known."""
        return "CC BY-SA" if f".{urlsplit(self.base or '').netloc}".endswith(".wikipedia.org") else None


class Page(NamedTuple):
    site: Site
    title: str
    text: str
    revision: int | None = None
    redirect: str | None = None


def _unpacked(raw: io.BufferedReader) -> Any:
    magic = raw.peek(3)[:3]
    return bz2.open(raw) if magic == b"BZh" else gzip.open(raw) if magic[:2] == b"\x1f\x8b" else raw


def root_tag(path: Path) -> bytes:
    """`mediawiki`, or `page` for pages without a header. What is no dump at all is refused."""
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a file. A dump is read twice, so give the .xml or .xml.bz2 file itself.")
    try:
        with path.open("rb") as raw:
            found = _ROOT.search(_unpacked(raw).read(4096))
    except (OSError, EOFError, zlib.error) as error:
        if reason := getattr(error, "strerror", None):
            raise InputError(f"cannot read {path}: {reason}. Check the path.") from error
        raise InputError(f"{path} is cut off or damaged at its start ({error}). Download it again.") from error
    if not found:
        raise InputError(
            f"{path} is not a MediaWiki XML dump: it does not start with <mediawiki> or <page>. "
            "Give a pages-articles file as .xml, .xml.bz2 or .xml.gz."
        )
    return found[1]


def _pages(stream: Any, bare: bool) -> Iterator[Page]:
    if bare:
        root, dump = None, mwxml.Dump.from_page_xml(codecs.getreader("utf-8-sig")(stream))
    else:
        dump = mwxml.Dump.from_element(root := ElementIterator.from_file(stream))
    site = Site(dump.site_info.base, dump.site_info.case == "case-sensitive")
    for page in dump.pages:
        if page.namespace == 0 and (latest := deque(page, maxlen=1)):
            text = latest[0].text or ""
            written = _REDIRECT.match(text)
            yield Page(site, page.title, text, latest[0].id, written[1] if written else page.redirect)
        if root:
            # mwxml empties each page's element but leaves it in the tree, which would grow with the dump.
            del root.element[:]


def read_pages(path: Path, label: str) -> Iterator[Page]:
    """The latest revision of each article and redirect."""
    bare, size = root_tag(path) == b"page", path.stat().st_size // _MEGABYTE
    ticks, done, last = track(range(size), f"{label} (MB)", size), 0, None
    try:
        with path.open("rb") as raw:
            for page in _pages(_unpacked(raw), bare):
                last = page.title
                yield page
                while done <= raw.tell() // _MEGABYTE:
                    done += 1
                    next(ticks, None)
    except _FAULTS as error:
        where = f"after the page {last!r}" if last else "before its first article"
        reason = " ".join(str(error).partition(": b")[0].split())[:120]
        raise DamagedDumpError(f"{path} is cut off or damaged {where} ({reason}). Download it again.") from error
    finally:
        deque(ticks, maxlen=0)
