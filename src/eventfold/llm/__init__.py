"""Extraction by a language model behind an OpenAI-compatible endpoint. Nothing here runs unless it is asked for."""
