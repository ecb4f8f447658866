"""Discourse structure (RST): a text's elementary units, and the tree of which unit supports which."""
