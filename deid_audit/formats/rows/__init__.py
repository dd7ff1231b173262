"""Rows of any table or export, in the layouts that no one tool owns."""
