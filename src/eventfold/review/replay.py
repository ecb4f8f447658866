"""Play corrections over predicted groups, oldest first, so that a later one overrides an earlier one."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from ..link.joiner import Group
from ..link.linker import Linker
from ..normalise.facts import Article, Report
from ..normalise.normaliser import Normaliser
from ..records import AnnotatedDocument, Argument, Citation, Mention
from ..store.corrections import Anchor, Correction

Verdict = Literal["accepted", "rejected"]


@dataclass(eq=False)
class Draft:
    """A group of mentions on its way to becoming a row, with what the user has said of it."""

    reports: list[Report]
    weakest: float | None = None
    type: str | None = None
    review: Verdict | None = None
    chosen: dict[str, Citation] = field(default_factory=dict)


def restore_mentions(
    documents: Iterable[AnnotatedDocument], corrections: Sequence[Correction]
) -> Iterable[AnnotatedDocument]:
    """The documents, with the mentions that the user vouched for put back where a new model no longer finds them."""
    vouched = defaultdict(list)
    for correction in corrections:
        for anchor in (*correction.mentions, *correction.others) if correction.action != "reject" else ():
            vouched[anchor.document].append(anchor)
    for annotated in documents:
        for anchor in vouched.get(annotated.id, ()):
            at = anchor.locate(annotated.text)
            spans = [
                span for m in annotated.events for span in ([m.trigger] if m.trigger else [a.span for a in m.args])
            ]
            if at and anchor.type and not any(start < at.end and at.start < end for start, end in spans):
                annotated.events.append(Mention(anchor.type, (at.start, at.end)))
        yield annotated


class Replay:
    def __init__(
        self, groups: Iterable[Group], articles: Mapping[str, Article], normaliser: Normaliser, linker: Linker
    ) -> None:
        self._articles, self._normaliser, self._linker = articles, normaliser, linker
        drafts = (Draft(list(group.reports), group.weakest) for group in groups)
        self._draft_of = {report: draft for draft in drafts for report in draft.reports}
        self._verdicts: dict[Report, Verdict] = {}

    def __call__(self, corrections: Iterable[Correction]) -> list[Draft]:
        for correction in corrections:
            if reports := self._find(correction.mentions):
                self._apply(correction, reports, self._find(correction.others))
        drafts = list(dict.fromkeys(self._draft_of.values()))
        for draft in drafts:
            draft.reports.sort(key=lambda report: report.order)
        return drafts

    def _locate(self, anchor: Anchor) -> Citation | None:
        article = self._articles.get(anchor.document)
        return anchor.locate(article.document.text) if article else None

    def _find(self, anchors: Iterable[Anchor]) -> list[Report]:
        found = []
        for anchor in anchors:
            if at := self._locate(anchor):
                near = [
                    r
                    for r in self._articles[at.document].reports
                    if r.citation.start < at.end and at.start < r.citation.end
                ]
                found += sorted(near, key=lambda report: (report.citation != at, report.type != anchor.type))[:1]
        return [report for report in dict.fromkeys(found) if report in self._draft_of]

    def _drafts(self, reports: Iterable[Report]) -> list[Draft]:
        """The drafts that hold these reports, the one with most of them first."""
        return [draft for draft, _ in Counter(self._draft_of[report] for report in reports).most_common()]

    def _apply(self, correction: Correction, reports: list[Report], others: list[Report]) -> None:
        if correction.action == "split":
            for report in reports:  # What leaves a judged row is a new row, still to be judged.
                self._verdicts.pop(report, None)
            for draft in self._drafts(reports):
                self._split(draft, set(reports), set(others))
        elif correction.action == "merge":
            for report in self._merge(self._drafts([*reports, *others])).reports:
                self._verdicts.pop(report, None)
        elif correction.action in ("accept", "reject"):
            self._judge(reports, "accepted" if correction.action == "accept" else "rejected")
        elif correction.action == "retype":
            for draft in self._drafts(reports):
                draft.type = correction.type
        elif correction.value and correction.role and (at := self._locate(correction.value)):
            holders = self._drafts(r for r in reports if r.article.id == at.document) or self._drafts(reports)
            self._give_value(holders[0], correction.role, at, chosen=correction.action == "choose")

    def _judge(self, reports: list[Report], verdict: Verdict) -> None:
        """Where a later run has joined what was accepted with what was rejected, the two come apart again."""
        self._verdicts |= dict.fromkeys(reports, verdict)
        for draft in self._drafts(reports):
            self._split(draft, set(reports), {r for r in draft.reports if self._verdicts.get(r, verdict) != verdict})
        # To accept a row is also to say that its mentions belong together.
        for draft in [self._merge(self._drafts(reports))] if verdict == "accepted" else self._drafts(reports):
            draft.review = verdict

    def _merge(self, drafts: Sequence[Draft]) -> Draft:
        kept, *rest = drafts
        for draft in rest:
            kept.reports += draft.reports
            kept.type, kept.chosen = kept.type or draft.type, draft.chosen | kept.chosen
            kept.weakest = min(filter(None, (kept.weakest, draft.weakest)), default=None)
            kept.review = kept.review if kept.review == draft.review else None
            self._draft_of |= dict.fromkeys(draft.reports, kept)
        return kept

    def _split(self, draft: Draft, leaving: set[Report], staying: set[Report]) -> None:
        """Mentions that have come since the split go to the side that they are more like."""
        sides = [[report for report in draft.reports if report in side] for side in (leaving, staying - leaving)]
        if not all(sides):
            return
        known = [side[:8] for side in sides]
        for report in draft.reports:
            if report not in leaving and report not in staying:
                likeness = [self._linker.likeness(report, side) for side in known]
                sides[likeness[1] >= likeness[0]].append(report)
        for side in sides:
            weakest = draft.weakest if len({report.article for report in side}) > 1 else None
            verdicts = {self._verdicts[report] for report in side if report in self._verdicts}
            review = draft.review if verdicts == {draft.review} else None
            part = replace(draft, reports=side, weakest=weakest, review=review, chosen=dict(draft.chosen))
            self._draft_of |= dict.fromkeys(side, part)

    def _give_value(self, draft: Draft, role: str, at: Citation, *, chosen: bool) -> None:
        """Add the value to the nearest mention, unless the model finds it by itself."""
        own = [report for report in draft.reports if report.article.id == at.document]
        if not own:
            return
        report = min(own, key=lambda report: abs(report.citation.start - at.start))
        schema, name = self._linker.schema, draft.type or report.type
        if not any(f.citation == at and schema.role_name(name, f.role) == role for r in own for f in r.facts):
            mention = Mention(
                name,
                (report.citation.start, report.citation.end),
                report.happened,
                [Argument(role, (at.start, at.end))],
            )
            read = self._normaliser.article(AnnotatedDocument(report.article.document, [mention]))
            report.facts += read.reports[0].facts
        # A figure, date or place that the user marks is the one meant. A name is one more participant.
        fact = next(f for r in own for f in r.facts if f.citation == at)
        if chosen or fact.kind in ("time", "place") or fact.quantity.stated:
            draft.chosen[role] = at
