"""What an audit and a benchmark work out and check before any note is tagged."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import compress

from deid_audit.anonymizers import Adapter, invalid_notes
from deid_audit.auditing.cohorts import make_cohorts, patient_numbers
from deid_audit.auditing.provenance import describe_inputs, describe_system, overlap_warnings
from deid_audit.auditing.settings import CorpusSettings
from deid_audit.auditing.weighting import by_column, by_design, unweighted
from deid_audit.core import ALL, SYNTHETIC, Corpus, Note, Notice, is_synthetic, warn
from deid_audit.groups import Design, assign_groups
from deid_audit.results import AnyResult, AttributeRow, Schema, SkippedRow, TableRow


class Plan:
    """The notes that every system can serve, and the groups that they fall in.

    `weights` is the design of a drawn sample, or the name of a column of weights.
    """

    def __init__(
        self,
        corpus: Corpus,
        systems: Sequence[Adapter],
        settings: CorpusSettings,
        references: Mapping[str, str] | None = None,
        weights: Design | str | None = None,
    ) -> None:
        self._corpus, self._settings = corpus, settings
        self._assignment = assign_groups(corpus, settings.by, settings.bands, settings.sex_m)
        coverages = [each.coverage(corpus.texts()) for each in systems]
        invalid, skip_warnings = invalid_notes(corpus, systems, coverages, settings.skip_invalid)
        self.kept = [note_id not in invalid for note_id in corpus.facts.ids]
        patient_of = patient_numbers(compress(corpus.facts.patient_ids, self.kept))
        self.weighting = unweighted(corpus)
        if isinstance(weights, Design):
            self.weighting = by_design(weights, corpus, self.kept)
        elif weights:
            self.weighting = by_column(weights, corpus, self.kept, patient_of)
        self.cohorts = make_cohorts(
            [grouping.restricted(self.kept) for grouping in self._assignment.groupings],
            patient_of,
            references,
            self.weighting.weights,
        )
        self._systems = [
            describe_system(*each, invalid) for each in zip(systems, coverages, strict=True)
        ]
        self._warnings = [
            *overlap_warnings(corpus, systems),
            *self._assignment.warnings,
            *(
                warning
                for coverage in coverages
                for warning in coverage.warnings
                # A sample is audited against the output for the whole warehouse.
                if not (weights and warning.code == "saved_notes_unused")
            ),
            *skip_warnings,
            *self.weighting.warnings,
            *self._synthetic_warnings(),
        ]
        warn(self._warnings)

    def notes(self) -> Iterator[Note]:
        return compress(self._corpus, self.kept)

    def result(
        self,
        schema: Schema[AnyResult],
        tables: Mapping[str, Iterable[TableRow]],
        later_warnings: Iterable[Notice],
    ) -> AnyResult:
        """Make the result, adding `attributes`, `skipped` and the record of how it was made."""
        attributes = map(AttributeRow.like, self._assignment.provenance)
        return schema.result(
            {**tables, "attributes": attributes, "skipped": self._skipped()},
            settings=self._settings.recorded(),
            seed=self._settings.seed,
            inputs=describe_inputs(self._corpus),
            systems=self._systems,
            notices=[*self._corpus.notices, *self._warnings, *later_warnings],
        )

    def _synthetic_warnings(self) -> Iterator[Notice]:
        is_marked = any(SYNTHETIC in attributes for attributes in self._corpus.facts.attributes)
        if is_marked and (made_up := sum(map(is_synthetic, self.notes()))):
            yield Notice("synthetic_corpus", source=self._corpus.source, notes=made_up)

    def _skipped(self) -> Iterator[SkippedRow]:
        left_out = [not keep for keep in self.kept]
        if any(left_out):
            yield SkippedRow(attribute=ALL, group=ALL, notes=sum(left_out))
        for grouping in self._assignment.groupings:
            for group, notes in sorted(Counter(compress(grouping.of_note, left_out)).items()):
                yield SkippedRow(attribute=grouping.attribute, group=group, notes=notes)
