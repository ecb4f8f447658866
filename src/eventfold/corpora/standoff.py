"""brat's standoff format, and the BioNLP corpus MLEE (Pyysalo et al. 2012) that uses it."""

from __future__ import annotations

from pathlib import Path, PurePosixPath

import regex

from ..read import Unreadable, decode
from ..records import AnnotatedDocument, Argument, Document, Mention, Span
from .annotated import raise_all, span_problem
from .common import reading, tar_members

_UNREALISED = {"negation", "speculation", "negated", "speculated", "unrealised", "unrealized"}
_MLEE_SPLITS = {"train": "development/train", "dev": "development/test", "test": "test/test", "train+dev": "test/train"}
_MLEE_RARE = {"Dissociation", "Cell_division", "Acetylation", "Ubiquitination", "Translation", "Reproduction"}


def parse_standoff(name: str, text: str, annotations: str, problems: list[Unreadable]) -> AnnotatedDocument:
    """An argument that is itself an event stands for its trigger. A span in several pieces is taken whole."""
    spans: dict[str, Span] = {}
    events: dict[str, tuple[str, list[list[str]]]] = {}
    unrealised = set()
    for number, line in enumerate(annotations.splitlines(), 1):
        key, _, rest = line.partition("\t")
        fields, where = rest.partition("\t")[0].split(), f"{name}, line {number}"
        if key.startswith("T"):
            offsets = [int(offset) for offset in regex.findall(r"\b[0-9]{1,9}\b", " ".join(fields[1:]))]
            span = (offsets[0], offsets[-1]) if offsets else (0, 0)
            if problem := span_problem(text, span):
                problems.append(Unreadable(where, problem))
            else:
                spans[key] = span
        elif key.startswith("E") and fields:
            events[key] = where, [[*field.rpartition(":")[::2]] for field in fields]
        elif key.startswith(("A", "M")) and len(fields) > 1 and fields[0].casefold() in _UNREALISED:
            unrealised.add(fields[1])
    spans |= {key: spans[parts[0][1]] for key, (_, parts) in events.items() if parts[0][1] in spans}
    mentions = []
    for key, (where, ((kind, trigger), *args)) in events.items():
        if missing := [target for _, target in [(kind, trigger), *args] if target not in spans]:
            problems.append(
                Unreadable(where, f"it refers to {missing[0]!r}, which is not defined. Define or remove it.")
            )
        else:
            arguments = [Argument(role.rstrip("0123456789"), spans[target]) for role, target in args]
            mentions.append(Mention(kind, spans[trigger], key not in unrealised, arguments))
    return AnnotatedDocument(Document(name, text), mentions)


def read_brat(folder: Path, problems: list[Unreadable]) -> list[AnnotatedDocument]:
    with reading(folder, "a brat folder"):
        return [
            parse_standoff(
                path.relative_to(folder).as_posix(),
                decode(path.with_suffix(".txt").read_bytes()),
                decode(path.read_bytes()),
                problems,
            )
            for path in sorted(folder.rglob("*.ann"))
        ]


def _kept_by_tabeae(mention: Mention) -> bool:
    roles = [argument.role for argument in mention.args]
    if mention.type in ("Localization", "Positive_regulation", "Planned_process"):
        return roles.count("Theme") < 2
    return mention.type not in _MLEE_RARE and not (
        mention.type == "Blood_vessel_development" and {"Theme", "FromLoc"} & set(roles)
    )


def read_mlee(folder: Path, split: str) -> list[AnnotatedDocument]:
    """With the filter of TabEAE (He et al. 2023), on which the published scores rest."""
    problems: list[Unreadable] = []
    with reading(folder, "the MLEE folder"):
        files = tar_members(folder / "MLEE-1.0.2-rev1.tar.gz", (".txt", ".a1", ".a2"))
        stems = sorted(
            name[:-4] for name in files if f"standoff/{_MLEE_SPLITS[split]}/" in name and name.endswith(".txt")
        )
        found = [
            parse_standoff(
                PurePosixPath(stem).name,
                decode(files[f"{stem}.txt"]),
                decode(files[f"{stem}.a1"] + files[f"{stem}.a2"]),
                problems,
            )
            for stem in stems
        ]
    raise_all(problems)
    for annotated in found:
        annotated.events = list(filter(_kept_by_tabeae, annotated.events))
        for argument in (argument for mention in annotated.events for argument in mention.args):
            argument.role = argument.role.replace("CSite", "Site")
    return found
