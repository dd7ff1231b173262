import subprocess
import sys

import pytest

import deid_audit as da
from deid_audit.formats import PUBLISHED
from deid_audit.formats.writing import FORMATS
from deid_audit.probing import FACTORS
from deid_audit.probing.settings import LABEL_KINDS

LOADED = "print('loaded:', *sorted({m.partition('.')[0] for m in sys.modules} & set(%r)))"


def loaded(code, libraries):
    script = f"import sys; {code}; {LOADED % libraries.split()}"
    return subprocess.check_output([sys.executable, "-c", script], text=True).split("loaded:")[-1]


@pytest.mark.parametrize(
    "line",
    ["--help", "--version", "probe --help", "audit x --lang es", "audit x --lang fr", "oops"],
)
def test_help_and_usage_errors_load_no_heavy_library(line):
    code = f"from deid_audit.cli.app import main; main({line.split()})"
    assert loaded(code, "pandas scipy spacy torch sklearn").split() == []


def test_the_api_loads_no_model_library():
    assert loaded("from deid_audit import *", "pandas spacy torch sklearn").split() == ["pandas"]


def test_every_public_name_is_offered_for_completion():
    assert {*da.__all__, "__version__"} <= set(dir(da))
    assert not hasattr(da, "nothing_of_the_kind")


@pytest.mark.parametrize(
    ("command", "names"),
    [("probe", [*FACTORS, *LABEL_KINDS]), ("corpus convert", FORMATS), ("corpus fetch", PUBLISHED)],
)
def test_the_help_lists_what_the_tables_hold(cli, command, names):
    said = "".join(cli(*command.split(), "--help").out.split())
    assert [name for name in names if name not in said] == []
