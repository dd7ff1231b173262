"""The labels that a benchmark reports.

A system may return anything as a label, even words of the note. So only the corpus's labels
name a row, and only well-known labels are named in a warning.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from deid_audit.core import ALL, NO_LABEL, InputError, Notice, Span, shortlist
from deid_audit.identifiers import MEDDOCAN_LABELS

# The row of all the system's labels that the corpus lacks.
OTHER = "(other)"

_RULES_SPACY_AND_PRESIDIO = """
    PER LOC ORG MISC PERSON LOCATION ORGANIZATION NRP DATE DATE_TIME AGE ID EMAIL EMAIL_ADDRESS
    PHONE_NUMBER URL IP_ADDRESS IBAN_CODE CREDIT_CARD MEDICAL_LICENSE ES_NIF ES_NIE
    PHONE DNI NIE RUT CURP CUIT
"""
_WELL_KNOWN = frozenset([*MEDDOCAN_LABELS, *_RULES_SPACY_AND_PRESIDIO.split(), NO_LABEL])


class Labels:
    """The corpus's labels after the label map, then OTHER."""

    def __init__(self, gold: Sequence[str], label_map: Mapping[str, str], source: str) -> None:
        self._gold, self.label_map = gold, label_map
        names = sorted({label_map.get(label, label) for label in gold})
        if not names:
            raise InputError(
                f"{source}: has no gold spans to score against; `probe` needs no annotated notes"
            )
        for reserved in {ALL, OTHER}.intersection(names):
            raise InputError(
                f"{source}: no label may be named '{reserved}'; rename it with --label-map"
            )
        self.names = [*names, OTHER]
        self._codes = {name: code for code, name in enumerate(names)}

    def code(self, label: str) -> int:
        return self._codes.get(label, len(self._codes))

    def mapped(self, spans: Iterable[Span]) -> tuple[Span, ...]:
        return tuple(Span(s.start, s.end, self.label_map.get(s.label, s.label)) for s in spans)

    def pooled(self, spans: Iterable[Span]) -> list[Span]:
        return [span if span.label in self._codes else replace(span, label=OTHER) for span in spans]

    def seen(self, spans: Iterable[Span]) -> Counter[str]:
        """How often a system gave each label that is safe to name, and all others as OTHER."""
        return Counter(span.label if self._is_safe(span.label) else OTHER for span in spans)

    def warnings(self, seen: Mapping[str, Counter[str]]) -> list[Notice]:
        warnings = []
        for system, times in seen.items():
            foreign = [name for name, _ in times.most_common() if self.is_foreign(name)]
            if foreign == [NO_LABEL] and len(times) == 1:
                warnings.append(Notice("spans_without_labels", system=system))
            elif foreign:
                named: list[str | Notice] = [name for name in foreign if name != OTHER]
                if OTHER in foreign:
                    named.append(Notice("labels_withheld"))
                warnings.append(
                    Notice(
                        "foreign_labels",
                        system=system,
                        n=sum(times[name] for name in foreign),
                        spans=times.total(),
                        labels=shortlist(named),
                        known=shortlist(self._codes, most=5),
                    )
                )
        used = set(self._gold).union(*seen.values())
        if unused := [label for label in self.label_map if label not in used]:
            warnings.append(Notice("label_map_unused", labels=shortlist(unused)))
        return warnings

    def _is_safe(self, label: str) -> bool:
        return label in self._codes or label in self.label_map or label in _WELL_KNOWN

    def is_foreign(self, label: str) -> bool:
        return self.label_map.get(label, label) not in self._codes
