"""MEDDOPROF as `builtin` learns it: typed as people type, with the jobs that identify somebody.

The corpus also marks the treating staff (`psiquiatra`, `equipo de cuidados paliativos`), whom a
redacted note should keep, and its spans take in the verb (`trabaja en una granja`).
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import deid_audit as da
from deid_audit.core import folded

LABEL = "PROFESION"

HEALTH_WORKER = re.compile(
    r"""medic|enfermer|psiqui|psic[oa]|(?<!\bbi)(?<!\bge)olog[oa]|iatra|ciruj|terap|sanitari|salud
    |especialist|facultativ|social|residente|adjunt|matrona|otorrino|endocrino|logopeda|clinic
    |intensivist|internist|dentist|nutricionist|instrumentist|anestesi|osteopata|doctor|hospital
    |^(?:equipos?|personal|profesionales|miembro)\b
    |^(?:dra?\.?|m\. ?a\. ?p\.|map|mdf|eap|esm|ats|profesional|auxiliares|autores)$""",
    re.VERBOSE,
)
# Those who look after the patient in these reports, and the patient's superiors.
_BYSTANDER = re.compile(
    r"(?:jef|cuidador|tutor|entrevistador|evaluador|examinador|orientador|gestor)"
    r"\w*(?: (?:principal|familiar|del? (?:caso|hogar)))?"
)
_OWN_JOB = re.compile(r"(?:de profesion:?|(?:trabaj|ejerc)\w+ (?:como|de)|\b(?:es|era)) $")
_HOMEMAKER = re.compile(r"ama de casa|estudiante de .*")
_LEAD_IN = re.compile(
    r"(?:.*?\b(?:trabaj(?!ador)\w*|dedica\w*)\b.*?\b(?:en|como|al?|de|con)|en|de) "
    r"(?:(?:el|la|los|las|una?|su) )?",
    re.IGNORECASE,
)
# The spaces that tokenizing put in.
_STRAY_SPACE = re.compile(
    r"(?<=\d[.,:]) (?=\d)| (?=[/\u0300-\u036f])|(?<=[/°\u0300-\u036f]) |(?<=\w) (?=- \w)|(?<=\w -) "
)


def occupations(path: Path) -> da.Corpus:
    notes = (replace(note, spans=tuple(_jobs(note))) for note in da.read_corpus(path))
    return da.Corpus(map(untokenized, notes))


def _jobs(note: da.Note) -> Iterator[da.Span]:
    for span in note.spans:
        written = note.text[span.start : span.end]
        words, before = folded(written), folded(note.text[: span.start][-30:]) + " "
        if span.label != LABEL:
            if _HOMEMAKER.fullmatch(words):
                yield replace(span, label=LABEL)
        elif lead_in := _LEAD_IN.match(written):
            yield replace(span, start=span.start + lead_in.end())
        elif _OWN_JOB.search(before) or not (
            HEALTH_WORKER.search(words) or _BYSTANDER.fullmatch(words)
        ):
            yield span


def untokenized(note: da.Note) -> da.Note:
    strays = [match.start() for match in _STRAY_SPACE.finditer(note.text)]

    def moved(offset: int) -> int:
        return offset - sum(stray < offset for stray in strays)

    spans = tuple(da.Span(moved(span.start), moved(span.end), span.label) for span in note.spans)
    return replace(note, text=_STRAY_SPACE.sub("", note.text), spans=spans)
