"""What a result was made from: its inputs, its systems, and whether these learnt from those."""

import re
from collections.abc import Iterator, Sequence, Set
from os.path import expanduser, isfile
from pathlib import Path
from typing import Any

from deid_audit.anonymizers import MANIFEST_NAME, Adapter, Coverage, read_manifest
from deid_audit.core import Corpus, Notice

# The code of the warning, by what the corpus served for in training.
_USES = {"train": "trained_on_corpus", "dev": "tuned_on_corpus"}


def describe_inputs(corpus: Corpus) -> dict[str, Any]:
    """Give a result's `inputs`: the corpus, and any table of groups."""
    found: dict[str, Any] = {
        "corpus": {
            "path": corpus.source,
            "sha256": corpus.sha256(),
            "notes": len(corpus),
            "notes_with_patient_id": sum(map(bool, corpus.facts.patient_ids)),
        }
    }
    if corpus.gold == "partial" or corpus.looked_for:
        found["corpus"]["looked_for"] = list(corpus.looked_for)
    if corpus.table:
        found["groups"] = {"path": corpus.table.source, "sha256": corpus.table.sha256}
    return found


def describe_system(
    system: Adapter, coverage: Coverage, left_out: Set[str] = frozenset()
) -> dict[str, Any]:
    """Give an entry of a result's `systems`. The notes in `left_out` were not scored."""
    return {
        "name": system.name,
        "spec": system.spec,
        "version": system.version,
        "unverified_notes": len(coverage.unverified - left_out),
    }


def overlap_warnings(corpus: Corpus, systems: Sequence[Adapter]) -> Iterator[Notice]:
    """Warn of the systems that were trained or tuned on this corpus.

    Digests show only the very same corpus, not one that shares some of its notes.
    """
    roles = roles_in_training([system.spec for system in systems], corpus)
    for system in systems:
        if own := roles.get(system.spec):
            yield Notice(_USES[own[0]], system=system.name)


def roles_in_training(specs: Sequence[str], corpus: Corpus) -> dict[str, list[str]]:
    """For each trained model, list the roles in which its manifest has this very corpus."""
    folders = {spec: folder for spec in specs if (folder := model_folder(spec))}
    if not folders:
        return {}
    digests = [corpus.sha256()]
    if corpus.table:
        # The table may have given the notes their patient ids.
        digests.append(corpus.joined(None, [None] * len(corpus), ()).sha256())
    inputs = {spec: read_manifest(folder).get("inputs") for spec, folder in folders.items()}
    return {
        spec: [role for role in _USES if any(each in digests for each in _digests(own, role))]
        for spec, own in inputs.items()
    }


def is_about_overlap(notice: Notice) -> bool:
    return notice.code in _USES.values()


def model_folder(spec: str) -> Path | None:
    """Find the folder of a model that `train` wrote, if the SPEC names one."""
    if spec == "builtin":
        from deid_audit.anonymizers.fast.adapter import BUILTIN_FOLDER

        return BUILTIN_FOLDER
    folder = Path(expanduser(re.sub("^(spacy|hf|hf-first):", "", spec)))  # noqa: PTH111
    # Unlike `Path`'s, these also take a name that no file could have.
    return folder if isfile(folder / MANIFEST_NAME) else None  # noqa: PTH113


def _digests(inputs: Any, role: str) -> list[str]:
    try:
        return [
            each[key] for each in inputs[role] for key in ("sha256", "real_sha256") if key in each
        ]
    except (KeyError, TypeError):
        return []
