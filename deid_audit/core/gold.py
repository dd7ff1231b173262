"""Refusing notes whose gold spans cannot bear what is asked of them."""

from collections.abc import Iterable

from deid_audit.core.corpus import Corpus
from deid_audit.core.errors import InputError
from deid_audit.core.notices import Notice, warn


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


def check_training_gold(corpora: Iterable[Corpus]) -> None:
    """Refuse unannotated notes, and warn that a tagger takes partial gold for whole."""
    partial = [each for each in map(require_gold, corpora) if each.gold == "partial"]
    warn(Notice("trained_on_partial_gold", source=each.source) for each in partial)


def require_whole_gold(corpus: Corpus, command: str) -> Corpus:
    """Refuse partial gold too, under which a rightly hidden word counts as a mistake."""
    if corpus.gold != "whole":
        state = "no note is annotated" if corpus.gold == "none" else "its gold is partial"
        raise InputError(
            f"{corpus.source}: {state}, and `{command}` needs every identifier marked; draw notes "
            "to annotate with `sample`, or `audit` these with --known COLUMN=KIND"
        )
    return corpus
