"""CLES's document-level extractor (Gao et al. 2024, section 4.1): records without triggers, by path expansion."""
