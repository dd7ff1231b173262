"""What a result was made from: versions, inputs and systems."""

import platform
from collections.abc import Set
from importlib.metadata import version
from typing import Any

from deid_audit.anonymizers import Adapter, Coverage
from deid_audit.core import Corpus


def versions() -> dict[str, str]:
    packages = {name: version(name) for name in ("deid-audit", "numpy", "scipy", "pandas")}
    return packages | {"python": platform.python_version()}


def inputs(corpus: Corpus) -> dict[str, Any]:
    found: dict[str, Any] = {
        "corpus": {
            "path": corpus.source,
            "sha256": corpus.sha256(),
            "notes": len(corpus),
            "notes_with_patient_id": sum(map(bool, corpus.facts.patient_ids)),
        }
    }
    if corpus.table:
        found["groups"] = {"path": corpus.table.source, "sha256": corpus.table.sha256}
    return found


def described(system: Adapter, coverage: Coverage, left_out: Set[str]) -> dict[str, Any]:
    return {
        "name": system.name,
        "spec": system.spec,
        "version": system.version,
        "unverified_notes": len(coverage.unverified - left_out),
    }
