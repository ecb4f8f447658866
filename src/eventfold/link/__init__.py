"""Decide which mentions report one event: within each document, then across documents."""
