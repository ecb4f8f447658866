"""Who or what a phrase names, and whether two phrases name the same."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import regex
import yaml
from rapidfuzz.distance import Indel

from ..errors import InputError
from ..lexicon import is_common, rarity
from ..read import decode
from ..text import HAN, compiled, fold, simplify
from .quantities import ANY_PERSON, head_noun

_TITLES = frozenset(
    [
        "the", "mr", "mrs", "ms", "miss", "dr", "sir", "dame", "lord", "lady", "prof", "professor", "president",
        "prime", "minister", "vice", "senator", "sen", "rep", "governor", "gov", "mayor", "judge", "justice", "general",
        "gen", "colonel", "col", "lieutenant", "lt", "captain", "capt", "sergeant", "sgt", "officer", "deputy",
        "detective", "chief", "pope", "king", "queen", "prince", "princess", "rev", "sheikh", "former",
    ]
)  # fmt: skip
_GENERATIONS = frozenset(["jr", "sr"])
#: Before an ordinary word these begin a name: General Motors, Justice Department.
_TITLES_OR_NOT = frozenset(["general", "justice", "prime", "vice"])
_HAN_AFFIX = regex.compile(
    r"^一[艘辆架家座列栋](?=..)|(?<=\p{Han}{2})(?:(?:股份)?有限(?:责任)?公司|控股|集团|公司|股份|先生|女士)+$"
)
_HAN_DESCRIPTION = regex.compile(
    r"(?:人|人口|者|员|方|民|众|兵|徒|犯|匪|客|生|工|童|孩|警|军|手|们|家|子|男|女|司机|少年|婴儿|父亲|母亲|丈夫"
    r"|[部市省州县镇局校院会议]长|董事长|总统|总理|首相|主席|教练|主帅|总裁|高管|官"
    r"|女儿|政府|部门|当局|(?<!..汽)车|船|机|楼|房|屋)$"
    r"|^[该这那其此]|[0-9一两二三四五六七八九十数多几][名位个人家辆架艘]|^(?:公司|企业|法院|医院|学校|工厂|仓库)$"
)
_HAN_PERSON = regex.compile(
    "[王李张刘陈杨黄赵吴周徐孙朱胡郭何林罗郑梁谢宋唐许邓冯曹曾彭肖田董潘袁蔡蒋]\\p{Han}?[军民生兵方]"
)
_PARTICLES = frozenset(["of", "the", "and", "for", "de", "la", "van", "von", "der", "bin", "al", "el", "da", "di"])
_SEXES = {
    "male": {"man", "men", "boy", "son", "father", "dad", "husband", "brother", "男子", "男孩"},
    "female": {"woman", "women", "girl", "daughter", "mother", "mom", "wife", "sister", "女子", "女孩"},
}
_AGE = regex.compile(r"(\d+) ?(?:years? old|yo\b|岁)")


class Traits(NamedTuple):
    """The ages and the sexes that descriptions give."""

    ages: frozenset[str]
    sexes: frozenset[str]

    def contradict(self, other: Traits) -> bool:
        return any(ours and theirs and not ours & theirs for ours, theirs in zip(self, other, strict=True))


def traits(values: Iterable[str]) -> Traits:
    text = " | ".join(map(fold, values))
    words = set(compiled(r"[a-z]+|[男女][子孩]").findall(text))
    return Traits(frozenset(_AGE.findall(text)), frozenset(sex for sex, nouns in _SEXES.items() if words & nouns))


class Name(NamedTuple):
    """`words` leaves out titles, initials and company suffixes. `named` is false for a description."""

    words: tuple[str, ...]
    named: bool
    entity: str | None = None

    @property
    def key(self) -> str:
        return " ".join(self.words)


@cache
def _company_terms() -> Any:
    from cleanco.clean import prepare_default_terms

    return prepare_default_terms()


def _is_noun(word: str) -> bool:
    """The lexicon takes the words for public bodies for names, since they mostly have a capital."""
    return is_common(word.removesuffix("s")) or word in ("assembly", "department", "ministry", "party")


@lru_cache(maxsize=1 << 16)
def _words(value: str, named: bool) -> tuple[str, ...]:
    if HAN.search(value):
        return (_HAN_AFFIX.sub("", fold(value).replace(" ", "")),)
    if named:
        from cleanco.clean import custom_basename

        # What stands before the name in lower case describes it, and an age may follow it.
        value = compiled(r"^(?:[\p{Ll}\d][\w-]* )+(?=\p{Lu})|, \d+$|['’]s$").sub("", value)
        # A suffix counts in a company's spelling only: "Sa" and "As" are also surnames.
        if compiled(r"\b(?:\p{Lu}[\p{Lu}.]+|Inc|Corp\w*|Ltd|Limited|Co|Company|plc|Plc|GmbH|Oy\w?)\.?$").search(value):
            value = custom_basename(value, _company_terms(), suffix=True, prefix=False, middle=False) or value
    words = [word for n, word in enumerate(fold(value).split()) if not (n and named and word in _GENERATIONS)]
    dropped = _TITLES if named else ("a", "an", "the", "his", "her", "their", "its")
    if named and len(words) > 1 and words[-2] in _TITLES_OR_NOT and _is_noun(words[-1]):
        dropped = _TITLES - {words[-2]}
    # Titles and initials go before a name. The last word always stays: Stephen King, Dollar General, Team B.
    return (*(word for word in words[:-1] if word not in dropped and (len(word) > 1 or not named)), *words[-1:])


@lru_cache(maxsize=1 << 16)
def is_named(value: str, capitals_tell: bool) -> bool:
    """`capitals_tell` is false at the start of a sentence and in a headline, where any word may have one."""
    if HAN.search(value):
        plain = simplify(value)
        return bool(_HAN_PERSON.fullmatch(plain)) or not _HAN_DESCRIPTION.search(plain)
    head = head_noun(value)
    if not any(letter.isupper() for letter in head) or all(word in _TITLES for word in fold(value).split()):
        return False
    if head.lower() in ANY_PERSON:  # A headline's "Salina Man".
        return False
    words = compiled(r"[^\W\d_]+").findall(value)
    if compiled(
        r"(?i)(?:at least|more than|about|(?!(?:19|20)\d\d )\d[\d,]*|one|two|three|four|five|six|seven|eight|nine"
        r"|ten)\b(?![.-])"
    ).match(
        value,
    ):
        return False
    if head.endswith(("ans", "is")) and rarity(head[:-1].lower()) < 7.5:  # "Iraqis" and "Americans", not "Evans".
        return False
    return capitals_tell or not is_common(head) or (len(words) > 1 and not is_common(words[-2]) and words[-2].istitle())


def name(value: str, named: bool, entity: str | None = None) -> Name:
    return Name(_words(value[:300], named), named, entity)


def _initials(words: tuple[str, ...]) -> set[str]:
    return {"".join(word[0] for word in words if word not in skipped) for skipped in ((), _PARTICLES)}


def _spelt_alike(a: str, b: str) -> bool:
    return a == b or (min(len(a), len(b)) >= 5 and a[0] == b[0] and Indel.normalized_similarity(a, b) >= 0.8)


def same(a: Name, b: Name) -> bool:
    """Whether two names can be one entity's: equal, a short form, an acronym or another spelling."""
    if a.entity and b.entity:
        return a.entity == b.entity
    if a.words == b.words or not (a.named and b.named):
        return a.words == b.words
    short, long = sorted((a.words, b.words), key=lambda words: (len(words), len("".join(words))))
    if not short:
        return False
    if not short[0].isascii() and HAN.search(short[0]):
        # 吴某 stands for anyone called 吴; 中石化 takes characters of 中国石油化工 in order.
        stem, rest = short[0].rstrip("某"), iter(long[0])
        in_order = (
            len(stem) > 2 and len(long[0]) > len(stem) + 1 and stem[0] == long[0][0] and all(c in rest for c in stem)
        )
        return long[0].startswith(stem) if stem != short[0] else len(stem) > 1 and (stem in long[0] or in_order)
    if len(short) == 1 and len(long) > 1:
        return short[0] in (long[0], long[-1], "".join(long)) or short[0] in _initials(long)
    if len(short) == len(long):
        # One word may be spelt another way, or be a clipped first name, when another is the same.
        pairs = list(zip(short, long, strict=True))
        clipped = (
            len(short) > 1
            and short[1:] == long[1:]
            and len(short[0]) > 2
            and long[0].startswith(short[0])
            and len(long[0]) > len(short[0]) + 1
        )
        return clipped or (all(_spelt_alike(x, y) for x, y in pairs) and (len(short) > 1 or len(short[0]) >= 8))
    remaining = iter(long)
    return all(any(_spelt_alike(word, other) for other in remaining) for word in short)


def surely_same(a: Name, b: Name) -> bool:
    """Like `same`, for documents that have nothing else in common: one word of a name is then not enough."""
    if a.entity and b.entity:
        return a.entity == b.entity
    if "某" in a.key or not a.words or not b.words:
        return False
    short, long = sorted((a.words, b.words), key=len)
    return short == long or (same(a, b) and (len(short) > 1 or (len(long) > 1 and short[0] in _initials(long))))


def read_aliases(path: Path) -> Any:
    """A knowledge base from a file: in YAML or JSON, each name with its aliases; in CSV, a row for each name."""
    try:
        text = decode(path.read_bytes())
        if path.suffix.casefold() in (".yaml", ".yml", ".json"):
            return yaml.load(text, yaml.BaseLoader)
        lines = io.StringIO(text, newline="")
        rows = [
            [cell.strip() for cell in row if cell.strip()]
            for row in csv.reader(lines, delimiter=max(",;\t", key=text.count))
        ]
    except (OSError, yaml.YAMLError, csv.Error, RecursionError) as error:
        raise InputError(
            f"cannot read the aliases in {path}: {' '.join(str(error).split())}. Check the file."
        ) from error
    entries: dict[str, list[str]] = {}
    for row in rows:
        if row and not (row[1:] and row[1].casefold().startswith("alias")):
            entries.setdefault(row[0], []).extend(row[1:])
    return entries


def alias_table(entries: Any, where: str) -> dict[str, str]:
    """The entity of each alias, by the alias's key."""
    if not isinstance(entries, Mapping):
        raise InputError(f"{where}: give each name with a list of its aliases, as in 'Norvik: [NVK, 诺维克]'.")
    table: dict[str, str] = {}
    for entity, aliases in entries.items():
        for alias in [entity, *(aliases if isinstance(aliases, list | tuple) else [aliases] if aliases else [])]:
            key = name(str(alias), True).key
            if table.setdefault(key, str(entity)) != str(entity):
                raise InputError(f"{where}: {alias!r} is an alias of both {table[key]!r} and {entity!r}. Keep one.")
    return table
