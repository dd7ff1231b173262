"""Refusing notes whose gold spans cannot bear what is asked of them."""

from deid_audit.core.corpus import Corpus
from deid_audit.core.errors import InputError


def require_gold(corpus: Corpus) -> Corpus:
    """Refuse unannotated notes, which would pass for notes without identifiers."""
    if corpus.gold == "none":
        raise InputError(
            f"{corpus.source}: no note is annotated; name the columns of the identifiers that "
            "you already know with --known COLUMN=KIND, or draw notes to annotate with `sample`"
        )
    if corpus.looked_for and not corpus.facts.labels and corpus.gold == "partial":
        raise InputError(
            f"{corpus.source}: no known identifier was found in any note, so nothing can be "
            "counted; check --column and --known, or draw notes to annotate with `sample`"
        )
    return corpus


def require_whole_gold(corpus: Corpus, command: str) -> Corpus:
    """Refuse partial gold too, under which a rightly hidden word counts as a mistake."""
    if corpus.gold != "whole":
        state = "no note is annotated" if corpus.gold == "none" else "its gold is partial"
        raise InputError(
            f"{corpus.source}: {state}, and `{command}` needs every identifier marked; draw notes "
            "to annotate with `sample`, or `audit` these with --known COLUMN=KIND"
        )
    return corpus
