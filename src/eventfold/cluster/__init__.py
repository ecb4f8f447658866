"""Extraction and linking on a Ray cluster, by the code that a local run uses."""

from .connection import Cluster

__all__ = ["Cluster"]
