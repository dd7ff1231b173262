"""What an audit and a benchmark work out and check before any note is tagged."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from itertools import compress
from typing import Any

from deid_audit.anonymizers import Adapter, invalid_notes
from deid_audit.auditing.cohorts import make_cohorts, patient_numbers
from deid_audit.auditing.provenance import described, inputs, versions
from deid_audit.auditing.settings import AuditSettings
from deid_audit.auditing.training_overlap import overlap_warnings
from deid_audit.core import ALL, SYNTHETIC, Corpus, Note, Notice, is_synthetic, warn
from deid_audit.groups import AgeBands, assign_groups
from deid_audit.results import Row, warning_fields


class Plan:
    """The notes that every system can serve, and the groups that they fall in."""

    def __init__(self, corpus: Corpus, systems: Sequence[Adapter], settings: AuditSettings) -> None:
        self._corpus, self._settings = corpus, settings
        bands = AgeBands(settings.age_bands)
        self._assignment = assign_groups(corpus, settings.by, bands, settings.sex_m)
        coverages = [each.coverage(corpus.texts()) for each in systems]
        invalid, skip_warnings = invalid_notes(corpus, systems, coverages, settings.skip_invalid)
        self.kept = [note_id not in invalid for note_id in corpus.facts.ids]
        self.cohorts = make_cohorts(
            [grouping.restricted(self.kept) for grouping in self._assignment.groupings],
            patient_numbers(compress(corpus.facts.patient_ids, self.kept)),
            settings.reference,
        )
        self._systems = [described(*each, invalid) for each in zip(systems, coverages, strict=True)]
        self._warnings = [
            *overlap_warnings(corpus, systems),
            *self._assignment.warnings,
            *(warning for coverage in coverages for warning in coverage.warnings),
            *skip_warnings,
            *self._synthetic_warnings(),
        ]
        warn(self._warnings)

    def notes(self) -> Iterator[Note]:
        return compress(self._corpus, self.kept)

    def rows(self) -> dict[str, list[Row]]:
        """The `attributes` and `skipped` tables."""
        attributes = [asdict(provenance) for provenance in self._assignment.provenance]
        return {"attributes": attributes, "skipped": list(self._skipped())}

    def description(self, later_warnings: Iterable[Notice]) -> dict[str, Any]:
        """The fields that every result has."""
        return {
            "settings": self._settings.recorded(),
            "seed": self._settings.seed,
            "versions": versions(),
            "inputs": inputs(self._corpus),
            "systems": self._systems,
            **warning_fields([*self._corpus.notices, *self._warnings, *later_warnings]),
        }

    def _synthetic_warnings(self) -> Iterator[Notice]:
        is_marked = any(SYNTHETIC in attributes for attributes in self._corpus.facts.attributes)
        if is_marked and (made_up := sum(map(is_synthetic, self.notes()))):
            yield Notice("synthetic_corpus", source=self._corpus.source, notes=made_up)

    def _skipped(self) -> Iterator[Row]:
        left_out = [not keep for keep in self.kept]
        if any(left_out):
            yield {"attribute": ALL, "group": ALL, "notes": sum(left_out)}
        for grouping in self._assignment.groupings:
            for group, notes in sorted(Counter(compress(grouping.of_note, left_out)).items()):
                yield {"attribute": grouping.attribute, "group": group, "notes": notes}
