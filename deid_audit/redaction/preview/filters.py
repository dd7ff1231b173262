"""The groups that a preview can be filtered by."""

from deid_audit.core import Corpus, InputError, Notice, warn
from deid_audit.groups import AGE, SEX, Grouping, GroupSettings, assign_groups

_MOST_FILTERS = 6
_MOST_GROUPS = 50


def filter_groupings(corpus: Corpus, settings: GroupSettings) -> list[Grouping]:
    """The groups to filter by: those asked for, or else sex, age and others with few groups."""
    by, bands, sex_m = settings.by, settings.bands, settings.sex_m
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
                warn([Notice("no_filter", name=name, error=error)])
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
