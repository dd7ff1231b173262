import json
import os
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from deid_audit.cli.app import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

pytest_plugins = ["tests.support.browser"]

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def shared_data():
    folder = (ROOT / os.environ.get("DEID_AUDIT_DATA", "../shared/data")).resolve()
    if not (folder / "meddocan").is_dir():
        pytest.skip("needs the MEDDOCAN data: set DEID_AUDIT_DATA (see docs/development.md)")
    return folder


@dataclass
class Run:
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Runs `deid-audit` with these arguments."""

    def run(*arguments):
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        return Run(status, *capsys.readouterr())

    return run


@pytest.fixture
def write_jsonl(tmp_path):
    def write(name, records):
        path = tmp_path / name
        lines = (json.dumps(record, ensure_ascii=False) + "\n" for record in records)
        path.write_text("".join(lines), encoding="utf-8")
        return path

    return write
