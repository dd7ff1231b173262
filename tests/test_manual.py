"""The manual's examples run, and its commands and links exist, and it leaves nothing out."""

import dataclasses
import importlib.util
import re
import shlex

import pandas as pd
import pytest
import typer

import deid_audit as da
from deid_audit.cli.app import app
from tests.conftest import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
API = ROOT / "docs" / "api.md"


def blocks(page, language):
    text = page.read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```$", text, flags=re.MULTILINE | re.DOTALL)


def prose(page):
    return re.sub(r"(?ms)^```.*?^```$", "", page.read_text(encoding="utf-8"))


def links(page):
    """The file and the anchor of each link within the repository."""
    targets = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page))
    return [((page.parent / (path or page.name)).resolve(), anchor) for path, anchor in targets]


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def over(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


@over([page for page in PAGES if blocks(page, "python")])
def test_the_python_examples_run(page, tmp_path, monkeypatch):
    (tmp_path / "corpora").symlink_to(ROOT / "corpora")
    monkeypatch.chdir(tmp_path)
    exec(compile("\n".join(blocks(page, "python")), page.name, "exec"), {"__name__": "example"})


@over([page for page in PAGES if blocks(page, "sh")])
def test_the_shell_examples_use_commands_and_flags_that_exist(page):
    script = "".join(blocks(page, "sh")).replace("\\\n", " ")
    for line in re.findall(r"\bdeid-audit ([a-z].*)", script):
        command, words = typer.main.get_command(app), shlex.split(line, comments=True)
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        known = {flag for each in command.params for flag in (*each.opts, *each.secondary_opts)}
        assert {word for word in words if re.match(r"--?[a-z]", word)} <= known, line


@over(PAGES)
def test_only_public_names_and_existing_scripts_are_used(page):
    text = page.read_text(encoding="utf-8")
    assert set(re.findall(r"\bda\.(\w+)", text)) <= set(da.__all__)
    modules = re.findall(r"python -m ((?:benchmarks|tests)\.[a-z_.]+)", text)
    paths = re.findall(r"\b(?:configs|tests)/[\w/.-]*[\w/]", text)
    for path in paths:
        assert (ROOT / path).exists(), path
    for module in modules:
        assert importlib.util.find_spec(module), module


@over([*PAGES, *sorted(ROOT.glob("corpora/*/README.md"))])
def test_links_lead_to_a_file_and_a_heading(page):
    for path, anchor in links(page):
        assert path.exists(), path
        assert not anchor or anchor in anchors(path), (path, anchor)


@pytest.mark.parametrize(
    ("index", "folder"), [("README.md", "docs"), ("docs/evaluation/README.md", "docs/evaluation")]
)
def test_an_index_lists_every_page(index, folder):
    pages = {page.resolve() for page in (ROOT / folder).glob("*.md") if page != ROOT / index}
    assert pages <= {path for path, _ in links(ROOT / index)}


@pytest.mark.parametrize("module", ["deid_audit", "deid_audit.mcrage"])
def test_the_api_reference_has_a_row_for_every_public_name(module):
    rows = re.findall(r"(?m)^\| \[?`(\w+)", prose(API))
    assert set(importlib.import_module(module).__all__) <= set(rows)


@pytest.mark.parametrize("name", [name for name in da.__all__ if name.endswith("Result")])
def test_the_api_reference_lists_a_results_tables(name):
    (listed,) = re.findall(rf"(?m)^\| \[`{name}`\]\S* \| `(.*?)`", prose(API))
    fields = dataclasses.fields(getattr(da, name))
    assert set(listed.split()) == {field.name for field in fields if field.type is pd.DataFrame}
