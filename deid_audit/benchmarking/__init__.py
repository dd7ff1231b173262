"""Scores that can be set beside published ones, for several systems on one corpus."""
