"""Fitting packs: the extractor, the link model and the calibration of their scores."""
