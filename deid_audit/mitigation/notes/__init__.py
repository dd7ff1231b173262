"""Mitigation on notes: new annotated notes for small groups, and taggers to compare."""
