"""Reviewed documents as training data."""

from __future__ import annotations

import sqlite3

from ..normalise.anchors import anchored
from ..records import AnnotatedDocument, Argument, Event, Mention
from ..schema import Schema
from ..store import corrections, documents, events
from ..text import Sentences, readable
from .replay import restore_mentions


def _corrected(mention: Mention, event: Event, schema: Schema) -> Mention:
    roles = schema.type(event.type).roles
    named = ((schema.role_name(event.type, argument.role), argument.span) for argument in mention.args)
    args = [Argument(role, span) for role, span in named if role in roles]
    return Mention(event.type, mention.trigger, mention.happened, args, event.id)


def reviewed_documents(db: sqlite3.Connection, schema: Schema) -> list[AnnotatedDocument]:
    """A document counts once each of its rows is accepted or rejected: half-checked labels would teach errors."""
    query = (
        "SELECT document FROM links JOIN events ON events.id = event GROUP BY document HAVING count(review) = count(*)"
    )
    ids = [name for (name,) in db.execute(query)]
    found, made = [], corrections.load(db)
    for annotated in restore_mentions(list(documents.load(db, ids)), made):
        values = [
            (c.role, c.value.locate(annotated.text)) for c in made if c.value and c.value.document == annotated.id
        ]
        by_user = {(role, at.start) for role, at in values if at}
        links = {link[1:4]: link.event for link in events.links_where(db, "document", [annotated.id])}
        rows = {name: events.get(db, name) for name in set(links.values())}
        cited = anchored(annotated.events, text := readable(annotated.text), Sentences(text))
        placed = ((m, rows.get(links.get((*span, m.type), ""))) for span, m in cited)
        mentions = [_corrected(mention, row, schema) for mention, row in placed if row and row.review == "accepted"]
        for row in rows.values():
            own = [mention for mention in mentions if mention.cluster == row.id]
            known = {(argument.role, argument.span) for mention in own for argument in mention.args}
            marked = {
                (v.role, (c.start, c.end)) for v in row.arguments for c in v.citations if c.document == annotated.id
            }
            # A dateline stands in for a place in the table, but is not an argument of the mention.
            for role, span in sorted(marked - known) if own else ():
                if (role, span[0]) in by_user:
                    min(own, key=lambda mention: abs((mention.trigger or span)[0] - span[0])).args.append(
                        Argument(role, span)
                    )
        found.append(AnnotatedDocument(annotated.document, mentions))
    return found
