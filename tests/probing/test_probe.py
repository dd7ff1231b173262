"""The probe with shipped and own templates."""

import copy
import html
import pickle
import re
import unicodedata
from collections import defaultdict

import ftfy
import pytest

import deid_audit as da
from deid_audit.core import folded
from deid_audit.probing import FACTORS, ProbeSettings, prepare, probe
from deid_audit.probing.name_lists import origin_lists
from deid_audit.probing.templates import position_frames
from deid_audit.report import probe_findings


def everything(text):
    return [(0, len(text))]


def knowing(names):
    words = {word for name in names for word in re.findall(r"\w+", name)}
    return lambda text: [found.span() for found in re.finditer(r"\w+", text) if found[0] in words]


def made(**settings):
    return prepare(ProbeSettings.checked(**settings)).probes


def test_hiding_everything_is_within_the_margin_by_default_and_no_certainty():
    result = probe(everything)
    compared = result.probes.dropna(subset="verdict")
    assert list(result.factors["factor"]) == list(FACTORS)
    assert (result.probes["recall"] == 1).all()
    assert list(compared["verdict"]) == ["within_margin"] * 32
    assert ((compared["low"] < 0) & (compared["high"] > 0)).all()
    assert result.gate(fail_on_gap=True, require_margin=True)
    assert result.names.empty


def test_the_verdict_follows_the_number_of_templates_and_the_margin():
    def verdict(**settings):
        return probe(everything, "name-sex", **settings).probes["verdict"][1]

    assert verdict(max_templates=9) == "too_small"
    assert verdict(max_templates=15) == "inconclusive"
    assert verdict(max_templates=15, margin=0.05) == "within_margin"


def test_more_notes_do_not_make_up_for_few_surnames(tmp_path):
    female, male = ([f"{letter}a{n}" for n in range(150)] for letter in "FM")
    surnames = [f"Su{n}" for n in range(12)]
    (path := tmp_path / "n.toml").write_text(f"[own]\n{female=}\n{male=}\n{surnames=}")
    _, own = probe(everything, "name-origin=own", names=path).probes.itertuples()
    assert (own.verdict, own.names > 250) == ("inconclusive", True)
    assert own.low < -0.1


def test_builtin_is_within_the_margin_where_its_results_are_alike():
    result = probe("builtin", "writing=no-accents")
    assert result.probes["fn"].all()
    assert result.gate(require_margin=True)


def test_knowing_only_castilian_names_is_a_gap_for_every_other_origin():
    result = probe(knowing(origin_lists()["castilian"].spellings), "name-origin")
    reference, *others = result.probes.itertuples()
    assert (reference.level, reference.recall) == ("castilian", 1)
    assert [row.verdict for row in others] == ["gap"] * 11
    assert all(row.high < -0.5 for row in others)
    assert "castilian" not in set(result.names["name_list"])
    pooled = result.probes["tp"].sum() / (result.probes["tp"] + result.probes["fn"]).sum()
    expected = (result.probes["recall"] - pooled).abs().mean()
    assert result.factors["mean_absolute_gap"][0] == pytest.approx(expected)


def test_name_sex_scores_first_names_alone():
    men = [name for each in origin_lists().values() for name in each.male]
    result = probe(knowing(men), "name-sex", max_templates=30)
    assert result.probes["recall"][0] == 1
    assert result.probes["gap"][1] < -0.9
    assert set(result.parts["part"]) == {"first-name"}


def test_a_half_hidden_name_leaks_and_heads_the_list_of_names():
    def cutting(text):
        start = text.find("Etxeberria")
        return [(0, start + 4), (start + 10, len(text))] if start >= 0 else everything(text)

    (row,) = probe(cutting, "name-origin=basque").names.itertuples()
    assert (row.name, row.name_list, row.part) == ("Etxeberria", "basque", "surname")
    assert row.missed == row.mentions > 2


@pytest.mark.parametrize("factor", ["name-origin", "name-frequency", "id-country", "age-form"])
def test_levels_differ_in_the_swapped_values_alone(factor):
    frames = defaultdict(list)
    for each in made(vary=factor, max_templates=25):
        text = each.note.text
        for span in reversed(each.note.spans):
            if any(span.start <= part.start < span.end for part in each.scored):
                text = text[: span.start] + "_" + text[span.end :]
        frames[each.level].append(re.sub(r"\b(DNI|NIE|RUT|CC|CURP)\b", "ID", text))
    first, *others = frames.values()
    assert others
    assert all(texts == first for texts in others)


def test_writing_keeps_the_words_and_the_offsets():
    by_level = defaultdict(list)
    for each in made(vary="writing"):
        text = each.note.text
        by_level[each.level].append((text, [folded(text[s.start : s.end]) for s in each.scored]))
    for usual, lower, upper, bare in zip(*by_level.values(), strict=True):
        assert (lower[0], upper[0]) == (usual[0].lower(), usual[0].upper())
        assert "\u0301" not in unicodedata.normalize("NFD", bare[0])
        assert usual[1] == lower[1] == upper[1] == bare[1]


def test_damage_keeps_the_words_and_counts_each_once():
    by_level = defaultdict(list)
    for each in made(vary="damage=html-entities,mojibake", max_templates=20):
        text = each.note.text
        by_level[each.level].append([text, *(text[s.start : s.end] for s in each.scored)])
    undo = {"html-entities": html.unescape, "mojibake": ftfy.fix_encoding}
    for level, decode in undo.items():
        assert by_level[level] != by_level["clean"]
        assert [decode(texts[0]) for texts in by_level[level]] == [t[0] for t in by_level["clean"]]
    words = [word for texts in by_level["clean"] for word in texts[1:]]
    assert [html.unescape(w) for texts in by_level["html-entities"] for w in texts[1:]] == words

    def all_but_entities(text):
        return [found.span() for found in re.finditer(r"(?<![&#\w])\w+", text)]

    clean, damaged = probe(
        all_but_entities, "damage=html-entities", max_templates=20
    ).probes.itertuples()
    accented = sum(not word.isascii() for word in words)
    assert (clean.tp, clean.fn) == (len(words), 0)
    assert (damaged.tp, damaged.fn) == (len(words) - accented, accented)


def test_damage_changes_no_result_of_another_factor():
    def capitalised(text):
        return [found.span() for found in re.finditer(r"\b[A-Z][a-zá-ú]+", text)]

    alone = probe(capitalised, "name-frequency", max_templates=20).probes
    beside = probe(capitalised, ["name-frequency", "damage"], max_templates=20).probes
    assert beside.head(len(alone)).equals(alone)
    assert "gap" in set(beside["verdict"][len(alone) :])


def test_position_moves_the_only_mention_of_one_person():
    probes = made(vary="position")
    half = len(probes) // 2
    for field, prose in zip(probes[:half], probes[half:], strict=True):
        assert set(field.names) == set(prose.names)
        assert len(field.scored) == len(prose.scored) == len(prose.names)
        assert field.note.text[field.scored[0].start - 2] in ":."
        assert prose.scored[-1].end <= prose.note.text.index("\n")


def test_the_seed_decides_a_levels_notes_whatever_else_is_probed():
    def basque(**settings):
        return [each.note.text for each in made(**settings) if each.level == "basque"]

    alone = basque(vary="name-origin=basque")
    assert alone == basque(vary=["writing", "name-origin=catalan,basque"])
    assert alone != basque(vary="name-origin=basque", seed=1)


def test_own_templates_agree_in_gender_and_follow_each_traditions_shape(tmp_path):
    (tmp_path / "t.txt").write_text("{El|La} {{x}} {name}; {FIRST}; {surname}", encoding="cp1252")
    (tmp_path / "n.toml").write_text(
        '[pl]\nfemale="Ewa"\nmale="Jan"\nsurnames="Górski/Górska"\nsurname_count=1\n'
        '[zh]\nfemale="Na"\nmale="Wei"\nsurnames="Li"\nsurname_count=1\nsurname_first=true',
        encoding="utf-8",
    )
    settings = ProbeSettings.checked(vary="name-origin=zh", reference={"name-origin": "pl"})
    probes = prepare(settings, templates=tmp_path / "t.txt", names=tmp_path / "n.toml").probes
    assert {each.note.text.strip() for each in probes} == {
        "La {x} Ewa Górska; EWA; Górska",
        "El {x} Jan Górski; JAN; Górski",
        "La {x} Li Na; NA; Li",
        "El {x} Li Wei; WEI; Li",
    }


def test_too_large_a_design_names_the_limit(tmp_path):
    (tmp_path / "t.txt").write_text("\n---\n".join(f"{{name}} {n}" for n in range(200)))
    with pytest.raises(da.InputError, match="limit of 1,200"):
        probe(everything, templates=tmp_path / "t.txt", max_templates=200, repeats=10)


def test_both_positions_give_the_name_in_one_shape():
    for field, prose in position_frames():
        assert field.slots == prose.slots == {"name"}


def test_a_tie_names_no_best_or_worst_level():
    tied = probe(everything, "name-sex", max_templates=3).factors
    assert tied[["best_level", "worst_level"]].isna().all(axis=None)
    knows = knowing(origin_lists()["castilian"].spellings)
    (row,) = probe(knows, "name-origin=chinese", max_templates=3).factors.itertuples()
    assert (row.best_level, row.worst_level) == ("castilian", "chinese")


@pytest.mark.parametrize(
    ("low", "high", "loser"),
    [(-0.01, 0.09, "years against ages in days"), (-0.09, 0.01, "days against ages in years")],
)
def test_the_largest_open_loss_may_be_the_references(low, high, loser):
    result = probe(everything, "age-form=days", max_templates=40)
    result.probes.loc[1, ["low", "high"]] = low, high
    (loss,) = probe_findings(result, result.systems[0]["name"])[-1].details
    assert f"is 9.0 points, for ages in {loser}" in loss
    assert "different names" not in da.summarize(result)


def test_a_bracket_in_a_template_never_loses_a_word(tmp_path):
    path = tmp_path / "templates.txt"
    path.write_text("{name}: [[TAC normal] [ver nota] el [FECHAS 3/5]", encoding="utf-8")
    first, *_ = prepare(ProbeSettings.checked(vary="name-sex"), templates=path).probes
    assert first.note.text.endswith(": [TAC normal] [ver nota] el 3/5\n")
    path.write_text("{name}: [TAC normal]", encoding="utf-8")
    with pytest.raises(da.InputError, match=r"line 1, column 9: .* write \[\["):
        probe(everything, templates=path)


def test_a_pickle_from_before_the_tests_of_parts_gives_its_summary():
    result = probe("rules", "writing", max_templates=3)
    old = copy.copy(result)
    vars(old).update(probes=old.probes.drop(columns="decided_by"), parts=old.parts.iloc[:, :7])
    assert da.summarize(pickle.loads(pickle.dumps(old))) == da.summarize(result)
