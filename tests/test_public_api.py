"""A program written against a release keeps working."""

import inspect
import json
import pkgutil
import re

import pytest

import deid_audit as da
from deid_audit import mcrage
from tests.conftest import ROOT
from tests.support.interface import interface

RELEASES = sorted(ROOT.glob("tests/stored/interface-*.json"))
# Names that no file in RELEASES holds yet. Adding one is a promise.
NEWER = set()


@pytest.fixture(scope="module")
def now():
    return interface()


@pytest.mark.parametrize("part", ["python", "commands"])
@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.stem)
def test_every_released_name_argument_and_flag_is_kept(now, release, part):
    for name, released in json.loads(release.read_text())[part].items():
        current = now[part][name]
        for parameter, before in released.items():
            after = current[parameter]
            if parameter == "bases":
                assert set(before) <= set(after), name
                continue
            if after.get("any_keyword"):
                # `**tuning` moves whenever a keyword is added, and no caller can tell.
                continue
            if before["required"]:
                before = before | {"required": after["required"], "default": after["default"]}
            assert before.items() <= after.items(), (name, parameter)
        added = current.keys() - released.keys()
        assert [each for each in added if current[each]["required"]] == [], name


def test_no_name_is_public_by_accident():
    released = {name for path in RELEASES for name in json.loads(path.read_text())["python"]}
    public = {f"{module.__name__}.{name}" for module in (da, mcrage) for name in module.__all__}
    assert public - released == NEWER


def test_a_probe_is_summarized():
    result = da.probe(lambda text: [(0, len(text))], "name-sex", max_templates=20)
    assert "No gap found in these probes." in da.summarize(result)


def test_public_functions_document_their_parameters(now):
    missing = {}
    for name, parameters in now["python"].items():
        value = pkgutil.resolve_name(name) if parameters.keys() - {"self", "bases"} else None
        # Results are made by the functions, and their fields are in docs/api.md.
        if value is None or name.endswith("Result"):
            continue
        _, _, arguments = (inspect.getdoc(value) or "").partition("Args:")
        named = {
            word
            for line in arguments.splitlines()
            for word in re.findall(r"\w+", line.partition(":")[0])
            if ":" in line
        }
        if lacking := parameters.keys() - named - {"self", "args", "kwargs"}:
            missing[name] = lacking
    assert missing == {}
