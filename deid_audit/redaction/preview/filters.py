"""The groups by which a preview can be filtered."""

from collections.abc import Sequence

from deid_audit.core import Corpus, InputError, warn
from deid_audit.groups import AGE, SEX, AgeBands, Grouping, assign_groups

_MOST_FILTERS = 6
_MOST_GROUPS = 50


def groupings(
    corpus: Corpus, by: Sequence[Sequence[str]], bands: AgeBands, sex_m: str | None
) -> list[Grouping]:
    """Those of `by`; without it sex, age, and the stated attributes that have few groups."""
    if by:
        assignment = assign_groups(corpus, by, bands, sex_m)
        warn(assignment.warnings)
        return assignment.groupings
    stated = dict.fromkeys(corpus.table.columns if corpus.table else ())
    stated |= dict.fromkeys(name for attributes in corpus.facts.attributes for name in attributes)
    usual: list[Grouping] = []
    for name in dict.fromkeys([SEX, AGE, *stated]):
        try:
            assignment = assign_groups(corpus, [[name]], bands, sex_m)
        except InputError as error:
            if name in stated:
                warn([f"no filter by '{name}': {error}"])
            continue
        (grouping,) = assignment.groupings
        # `Sexo` has already served for `sex`.
        is_new = all(grouping.of_note != other.of_note for other in usual)
        if is_new and 0 < len(grouping.groups) <= _MOST_GROUPS:
            usual.append(grouping)
            warn(assignment.warnings)
        if len(usual) == _MOST_FILTERS:
            break
    return usual
