"""Decide which mentions report one event: within each document, then across documents."""

#: Raise this when a change makes stored tables, or the index kept with them, stale.
REVISION = 4
