"""How many notes of each sort augmentation adds."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from random import Random

from deid_audit.core import Note, Span, fresh_ids
from deid_audit.surrogates import Text, text_and_spans
from deid_audit.training.augmentation.composing import Composer
from deid_audit.training.augmentation.corpus_text import plain_sentences, with_new_names
from deid_audit.training.augmentation.labels import label_map
from deid_audit.training.augmentation.styles import restyled

_COMPOSED_PER_NOTE, _MOST_COMPOSED = 12, 6_000
_COPIED_SHARE, _MOST_COPIED = 1.0, 1_000


def augment(notes: Sequence[Note], *, seed: int) -> list[Note]:
    """Make extra notes: restyled copies with new names, then short made-up notes.

    They carry the corpus's own labels, and sentences of its notes: they are as confidential.
    """
    labels = label_map({span.label for note in notes for span in note.spans})
    rng, ids = Random(seed), fresh_ids("augmented", notes)
    extra = []
    for note in rng.sample(list(notes), min(int(_COPIED_SHARE * len(notes)), _MOST_COPIED)):
        text, spans = _joined(restyled(with_new_names(note, rng, labels), rng, one_case=0.4))
        extra.append(replace(note, id=next(ids), text=text, spans=spans))
    sentences = plain_sentences(notes)
    for _ in range(min(_COMPOSED_PER_NOTE * len(notes), _MOST_COMPOSED)):
        parts = restyled(Composer(rng, sentences, labels).write(), rng, one_case=0.35)
        text, spans = _joined(Text(part.text, part.label and labels[part.label]) for part in parts)
        if text:
            extra.append(Note(next(ids), text, spans))
    return extra


def _joined(parts: Iterable[Text]) -> tuple[str, tuple[Span, ...]]:
    text, spans = text_and_spans(parts)
    # As in MEDDOCAN, a phone's plus sign stays outside.
    return text, tuple(
        replace(span, start=span.start + 1) if text[span.start] == "+" else span for span in spans
    )
