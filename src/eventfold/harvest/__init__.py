"""Event collections from a MediaWiki dump (CLES, section 3)."""
