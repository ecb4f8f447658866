"""Readers of labelled data: our annotated documents, and public corpora in their own formats."""
