"""Probe notes, and the corpus file that carries them to another machine and back."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict

from deid_audit.core import Corpus, InputError, Note, Span, token_bounds
from deid_audit.formats import read_notes
from deid_audit.io import check_destination, private_file, read_bytes
from deid_audit.probing.rendering import PARTS
from deid_audit.probing.settings import FACTORS

FORMAT = 1


@dataclass(frozen=True)
class ProbeNote:
    note: Note
    factor: str
    level: str
    template: str
    sex: str
    # The swapped values, labelled with their part.
    scored: tuple[Span, ...] = field(repr=False)
    # What was drawn from a list. Notes that share a draw share its luck.
    names: tuple[str, ...] = field(repr=False)
    other_draws: tuple[str, ...] = field(default=(), repr=False)
    # Empty where the names are the user's.
    shipped_list: str = ""


class Caveats(BaseModel):
    """What a report must say of how the notes were made. An export carries it."""

    model_config = ConfigDict(frozen=True, strict=True)

    from_corpus: bool = False
    # By factor, the templates of a corpus that could not serve it.
    left_out: dict[str, int] = {}
    # As English text: an export is never replaced, so the same run must give the same bytes.
    warnings: list[str] = []


def as_probe_corpus(probes: Sequence[ProbeNote]) -> Corpus:
    return Corpus(
        Note(
            probe.note.id, probe.note.text, probe.note.spans, None, _attributes(probe, len(probes))
        )
        for probe in probes
    )


def export_probes(probes: Sequence[ProbeNote], caveats: Caveats, path: Path) -> None:
    """Write the notes to a private file. Predictions may depend on an older one, so it stays."""
    if path.suffix.lower() != ".jsonl":
        raise InputError(f"--export {path}: the file's name must end in .jsonl")
    check_destination(path.parent, [path.name])
    on_first: dict[str, Any] = {"probe_caveats": json.dumps(caveats.model_dump())}
    lines: Iterator[dict[str, Any]] = (
        {
            "id": n.id,
            "text": n.text,
            "spans": list(map(asdict, n.spans)),
            "attributes": {**n.attributes, **({} if number else on_first)},
        }
        for number, n in enumerate(as_probe_corpus(probes))
    )
    text = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)
    content = text.encode("utf-8", "backslashreplace")
    if path.exists() and read_bytes(path) != content:
        raise InputError(f"{path}: exists and holds something else; remove it or change --export")
    with private_file(path) as draft:
        draft.write_bytes(content)


def read_probes(path: Path) -> tuple[list[ProbeNote], Caveats]:
    corpus = read_notes(path)
    probes = [_probe(note, path) for note in corpus]
    if any(note.attributes.get("probe_notes") != len(corpus) for note in corpus):
        raise InputError(
            f"{path}: has {len(corpus):,} notes, not the number that --export wrote; "
            "it was cut short or edited"
        )
    by_level: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for probe in probes:
        by_level[probe.factor, probe.level][probe.template] += 1
    first_level: dict[str, Counter[str]] = {}
    for (factor, _), templates in by_level.items():
        if first_level.setdefault(factor, templates) != templates:
            raise InputError(f"{path}: the levels of {factor} differ in templates; it was edited")
    return probes, _caveats(corpus, path)


def _caveats(corpus: Corpus, path: Path) -> Caveats:
    stated = next(filter(None, (note.attributes.get("probe_caveats") for note in corpus)), "")
    try:
        return Caveats.model_validate(json.loads(str(stated)))
    except (ValueError, RecursionError):
        raise InputError(f"{path}: lacks the probe_caveats that --export wrote") from None


def _attributes(probe: ProbeNote, total: int) -> dict[str, Any]:
    design = {
        "scored": [(span.start, span.end, span.label) for span in probe.scored],
        "names": probe.names,
        "other_draws": probe.other_draws,
        "shipped_list": probe.shipped_list,
    }
    return {
        "probe_format": FORMAT,
        "probe_notes": total,
        "factor": probe.factor,
        "level": probe.level,
        "template": probe.template,
        "sex": probe.sex,
        "design": json.dumps(design, ensure_ascii=False),
    }


def _probe(note: Note, path: Path) -> ProbeNote:
    stated = note.attributes
    if (found := stated.get("probe_format", FORMAT)) != FORMAT:
        shown = found if isinstance(found, int) else "unknown"
        raise InputError(f"{path}: has format {shown}, and this release reads {FORMAT}; upgrade it")
    try:
        design = json.loads(str(stated["design"]))
        probe = ProbeNote(
            Note(note.id, note.text, note.spans),
            factor=str(stated["factor"]),
            level=str(stated["level"]),
            template=str(stated["template"]),
            sex=str(stated["sex"]),
            scored=tuple(Span(int(start), int(end), part) for start, end, part in design["scored"]),
            names=tuple(map(str, design["names"])),
            other_draws=tuple(map(str, design["other_draws"])),
            shipped_list=str(design["shipped_list"]),
        )
        if probe.factor in FACTORS and probe.scored and all(_fits(s, note) for s in probe.scored):
            return probe
    except (KeyError, ValueError, TypeError, OverflowError, RecursionError):
        pass
    raise InputError(
        f"{path}: note {note.id} is not as --export wrote it; for notes of your own, use --corpus"
    )


def _fits(scored: Span, note: Note) -> bool:
    is_gold = any(gold.start <= scored.start < scored.end <= gold.end for gold in note.spans)
    has_tokens = len(token_bounds(note.text[scored.start : scored.end])[0]) > 0
    return is_gold and has_tokens and scored.label in PARTS
