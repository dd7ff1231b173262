"""Rewriting a real note with made-up identifiers, each in the form that the old one had."""
