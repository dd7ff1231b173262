"""Outputs that only a deliberate change may move.

`python -m tests.recorded.outputs` records them again. Given a folder, it writes them there in full
instead, so that two versions can be compared with `diff -r`.
"""

import hashlib
import json
import re
import sys
import tempfile
import warnings
import zipfile
from contextlib import chdir
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

import pandas as pd

import deid_audit as da
from deid_audit.cli.app import main
from deid_audit.training.augmentation import augment

ROOT = Path(__file__).parents[2]
RECORD = Path(__file__).with_name("digests.json")
STORED = ("audit", "benchmark", "probe", "mitigate-notes", "mitigate-table")
PROSE = "Vino Amina El Idrissi, de 34 años, desde Lorca con su hijo Omar el 3/5/21. Tel. 612345678."


def capitalized(text):
    """An anonymizer that errs both ways, and alike on every machine."""
    return [match.span() for match in re.finditer(r"(?<=[a-z,:] )[A-Z]\w{3,}|\d{4,}", text)]


def sample():
    return da.Corpus(list(da.read_corpus(ROOT / "corpora/sample"))[::3], source="sample")


def audit():
    return _written(
        da.audit(sample(), ["rules", capitalized], ["sex", "age", "sex,age", "country"])
    )


def benchmark():
    result = da.benchmark(sample(), ["rules", capitalized], "sex")
    result.summary["notes_per_second"] = 100.0
    return _written(result)


def probe():
    main(["probe", "--export", "probes.jsonl", "--max-templates", "12", "--seed", "3"])
    result = da.probe(["rules", capitalized], max_templates=12, seed=3)
    return _written(result) | {"probes.jsonl": Path("probes.jsonl").read_text("utf-8")}


def probe_of_a_corpus():
    da.write_corpus(sample(), "notes.jsonl")
    main(["probe", "--corpus", "notes.jsonl", "--export", "probes.jsonl", "--max-templates", "20"])
    return {"probes.jsonl": Path("probes.jsonl").read_text("utf-8")}


def stored_reports():
    with zipfile.ZipFile(ROOT / "tests/stored/format-1.zip") as archive:
        archive.extractall()
    results = {name: da.read_result(f"{name}.json") for name in STORED}
    return {f"{name}-{k}": v for name, each in results.items() for k, v in _pages(each).items()}


def augmentation():
    da.write_corpus(augment(list(sample())[:40], seed=3), "notes.jsonl")
    return {"notes.jsonl": Path("notes.jsonl").read_text("utf-8")}


def rebalancing():
    for method in ("duplicate", "surrogates"):
        da.rebalance(sample(), "age", f"{method}.jsonl", method=method, seed=3)
    return {path.name: path.read_text("utf-8") for path in Path().glob("*.jsonl")}


CASES = [audit, benchmark, probe, probe_of_a_corpus, stored_reports, augmentation, rebalancing]


def builtin_probabilities():
    (scored,) = da.load_anonymizer("builtin").score(["n1"], [PROSE])
    return [float(f"{each:.4g}") for each in scored.probabilities]


def outputs(case):
    with tempfile.TemporaryDirectory() as folder, chdir(folder), warnings.catch_warnings():
        warnings.simplefilter("ignore", da.AuditWarning)
        return case()


def digests(case):
    return {
        name: hashlib.sha256(text.encode()).hexdigest()[:16]
        for name, text in sorted(outputs(case).items())
    }


def _written(result):
    tables = {
        f"{name}.csv": table.to_csv(index=False, float_format=lambda x: f"{round(x, 9) + 0:.6g}")
        for name, table in vars(result).items()
        if isinstance(table, pd.DataFrame)
    }
    # These change with a release, or with the source of `capitalized`.
    result.versions.update(dict.fromkeys(result.versions, "1"))
    for system in result.systems:
        system["version"] = "1"
        system["spec"] = system["name"]
    pages = _pages(replace(result, date="2026-01-31"))
    return tables | pages | {"warnings.txt": "\n".join(result.warnings)}


def _pages(result):
    for lang in ("en", "es"):
        da.write_report(result, f"{lang}.html", lang=lang)
    return {f"{lang}.html": Path(f"{lang}.html").read_text("utf-8") for lang in ("en", "es")}


if __name__ == "__main__":
    if len(sys.argv) > 1:
        for case in CASES:
            (folder := Path(sys.argv[1], case.__name__)).mkdir(parents=True, exist_ok=True)
            for name, text in outputs(case).items():
                (folder / name).write_text(text, "utf-8")
    else:
        record = {"faker": version("faker"), "builtin": builtin_probabilities()}
        record |= {case.__name__: digests(case) for case in CASES}
        RECORD.write_text(json.dumps(record, indent=1) + "\n")
