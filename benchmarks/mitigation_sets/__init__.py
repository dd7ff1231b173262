"""The corpora of two trials of mitigation: prose among forms (A), and a minority's names (C)."""

from benchmarks.mitigation_sets.overlaps import overlap

__all__ = ["overlap"]
