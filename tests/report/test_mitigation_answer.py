"""A mitigation of notes opens with the model to use, its gain and its cost, as they were planted.

A note has 20 sensitive and 100 ordinary words. A planted model gives each a probability by its
place, so every figure can be worked out by hand.
"""

import html
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

import deid_audit as da
from deid_audit.anonymizers import Scored, ScoringAdapter, as_adapters, write_manifest
from deid_audit.cli.summaries.mitigate import print_summary
from deid_audit.core import token_bounds
from deid_audit.mitigation.notes.task import NoteTask
from deid_audit.mitigation.task import Fit
from deid_audit.report.charts.layout import whole_drawing
from deid_audit.report.charts.marks import BAND
from deid_audit.report.charts.model import Mark
from deid_audit.report.charts.shapes import PAPER, Box, Dot
from deid_audit.report.mitigation.curve import curve_chart
from deid_audit.report.mitigation.points import Points
from tests.support.markup import note

pytestmark = pytest.mark.filterwarnings("ignore::deid_audit.AuditWarning")

HOSTILE = "<i>b"
CUT_OFF = """() => [...document.querySelectorAll('.tiles text')].filter(text => {
    const box = text.getBoundingClientRect(), tile = text.closest('svg').getBoundingClientRect();
    return box.left < tile.left - 1 || box.right > tile.right + 1 || box.bottom > tile.bottom + 1;
}).map(text => text.textContent)"""


@dataclass(frozen=True)
class Planted:
    """Of each ward's sensitive words, so many are never found, and so many only by a threshold.

    One ordinary word is hidden at equal cost, or `dear` of them on the test set.
    """

    a: int = 2
    b: int = 10
    doubtful: int = 0
    dear: int = 1
    has_probabilities: bool = True


class Tagger(ScoringAdapter):
    def __init__(self, planted, split):
        super().__init__("planted", "planted", "1")
        self._planted, self._split = planted, split

    def _score(self, texts):
        return [self._scored(text) for text in texts]

    def _scored(self, text):
        planted, (starts, ends) = self._planted, token_bounds(text)
        lost = planted.a if text.endswith("a") else planted.b
        found = [0.0] * lost + [0.3] * planted.doubtful
        cheap = [0.3] * (planted.dear if self._split == "test" else 1) + [0.1, 0.05, 0.05]
        chances = np.array([*(found + [0.9] * 20)[:20], *(cheap + [0.0] * 100)[:100]])
        bounds = zip(starts[chances >= 0.5], ends[chances >= 0.5], strict=True)
        return Scored([da.Span(int(start), int(end)) for start, end in bounds], chances)


def notes(split, sizes):
    return [
        note(
            "[NOMBRE_SUJETO_ASISTENCIA Ana] " * 20 + "tos " * 98 + f"{split}{number} {ward[-1]}",
            f"{split}-{ward}-{number}",
            ward=ward,
        )
        for ward, size in sizes.items()
        for number in range(size)
    ]


def run(folder, arms, sizes=None, **options):
    def fit(task, method, seed, product, progress, folds=None):
        planted, outcomes = arms[method], {}
        for split, scorer in task.scorers.items():
            tagger = Tagger(planted, split)
            if not planted.has_probabilities:
                (tagger,) = as_adapters({"x": lambda text, it=tagger: it._scored(text).spans})
            parts = [scorer.count(tagger, k) for k in range(folds or options.get("folds", 1))]
            outcomes[split] = {key: np.concatenate([p[key] for p in parts]) for key in parts[0]}
        product.mkdir(exist_ok=True)
        write_manifest(product, {"kind": "fast"})
        cells = [{"attribute": "ward", "group": "a", "real": 5, "synthetic": 0}]
        return Fit(outcomes, cells, 0 if method == "threshold" else 9)

    sizes = sizes or {"a": 12, "b": 12}
    train = notes("train", dict(zip(sizes, (12, 2), strict=True)))
    how = {"dev": notes("dev", sizes), "methods": list(arms), "seeds": 1, "updates": 9} | options
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(NoteTask, "fit", fit)
        patch.setattr(NoteTask, "fit_final", lambda *given: fit(*given, folds=1))
        return da.mitigate(train, notes("test", sizes), "ward", folder, **how)


def page_text(result, folder, lang="en"):
    da.write_report(result, folder / "report.html", lang=lang)
    body = (folder / "report.html").read_text("utf-8").split("<main>")[1].split("provenance")[0]
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", body)).split())


@pytest.fixture(scope="module")
def eight_arms(tmp_path_factory):
    arms = {
        "none": Planted(doubtful=4),
        "duplicate": Planted(has_probabilities=False),
        "random": Planted(b=5),
        "smote": Planted(b=4),
        "mcrage": Planted(b=4),
        "augment": Planted(b=1, a=1),
        "surrogates": Planted(b=9),
        "surrogates+augment": Planted(b=3),
    }
    return run(tmp_path_factory.mktemp("eight"), arms, {"a": 12, HOSTILE: 12}, seeds=2)


def test_the_answer_gives_the_model_its_gain_and_its_cost(tmp_path):
    arms = {"none": Planted(doubtful=4), "smote": Planted(b=4, dear=2)}
    result = run(tmp_path, arms, seeds=2)
    said = da.summarize(result)
    assert said.startswith("Use the model of smote. It misses less for patients with ward = b.")
    for text in (said, page_text(result, tmp_path)):
        assert "-a DIR/model, with its saved threshold of 0.101." in text
        assert "20.0% of sensitive words stay visible, against 70.0% without a remedy" in text
        assert "(×0.29, 95% interval" in text
        assert "15.0% stay visible, against 50.0% (better)." in text
        assert "100.0% of patients have one visible, against 100.0% (no change)." in text
        assert "go from 0.00% to 2.00% (ward = a); from 0.00% to 2.00% (ward = b)." in text
        assert "The test set exceeds the 1% of --max-fpr" in text
        assert "leaves 50.0% visible for patients with ward = b: 40% of the gain." in text
        assert "smote is shown to beat that (×0.40" in text
        assert "ward = b: miss rate of 20.0%, against 10.0% in the other groups (×2.00" in text
        assert "Without a remedy: ×2.33." in text
        assert "ward = b: it looks like a gap of scarce examples." in text
        assert text.count("the saved model is the first's") == 1


@pytest.mark.parametrize(
    ("arms", "opening"),
    [
        (
            {"none": Planted(doubtful=4), "smote": Planted(b=12)},
            "No other remedy did better on dev than moving the threshold. It misses less for",
        ),
        ({"none": Planted(doubtful=4)}, "No remedy was tried but moving the threshold. It misses"),
        (
            {"none": Planted(), "smote": Planted(a=6, b=6)},
            "Chosen on the dev set: smote. For some patients it is worse than no remedy.",
        ),
        (
            {"none": Planted(doubtful=6), "smote": Planted(a=6, b=6)},
            "Chosen on the dev set: smote. For some patients it is worse than a threshold alone.",
        ),
        (
            {"none": Planted(a=8), "smote": Planted(a=1)},
            "Chosen on the dev set: smote. A gain is shown for all patients; patients with ward = "
            "a, but not for patients with ward = b.",
        ),
    ],
)
def test_only_a_gain_with_no_loss_is_advised(tmp_path, arms, opening):
    assert da.summarize(run(tmp_path, arms)).startswith(opening)


def test_a_small_groups_loss_is_named_though_it_is_not_tested(tmp_path):
    said = da.summarize(
        run(tmp_path, {"none": Planted(), "smote": Planted(4, 4)}, {"a": 3, "b": 12})
    )
    assert "perhaps by chance: miss rate from 10.0% to 20.0% (ward = a)." in said
    assert "whether these gain or lose: patients with ward = a." in said


@pytest.mark.parametrize(
    ("today", "opening"),
    [
        (Planted(b=8), "Use the model of smote."),
        (Planted(a=0, b=5), "Chosen on the dev set: smote. Your model as it stands today missed"),
        (
            Planted(a=1, b=9),
            "Chosen on the dev set: smote. For some patients it is worse than your",
        ),
        (Planted(b=4), "Chosen on the dev set: smote. It is not shown to beat your model"),
        (Planted(1, 1, doubtful=4), "No other remedy did better on dev than a new threshold for"),
    ],
)
def test_the_users_own_model_stands_beside_the_chosen_one(tmp_path, today, opening):
    arms = {"none": Planted(), "smote": Planted(b=4), "threshold": today}
    result = run(tmp_path, arms, start="builtin")
    assert da.summarize(result).startswith(opening)
    missed = (today.b + today.doubtful) / 20
    assert f"builtin leaves {missed:.1%} visible for patients with" in page_text(result, tmp_path)


def test_models_without_probabilities_are_not_said_to_be_at_equal_cost(tmp_path, capsys):
    arms = {
        "none": Planted(has_probabilities=False),
        "smote": Planted(b=4, has_probabilities=False),
    }
    result = run(tmp_path, arms)
    print_summary(result, Path("out"))
    for text in (page_text(result, tmp_path), " ".join(capsys.readouterr().out.split())):
        assert "20.0% of sensitive words stay visible, against 50.0%" in text
        assert "No threshold was chosen for it." in text
        assert "equal cost" not in text.lower()
        assert "Threshold alone" not in text


def test_with_folds_the_saved_model_is_said_to_have_no_figure(tmp_path):
    arms = {"none": Planted(), "smote+augment": Planted(b=4)}
    text = page_text(run(tmp_path, arms, folds=2, train_at_most={"b": 3}), tmp_path)
    assert "has no test figure of its own" in text
    assert "in the group b: 3 patients at most" in text
    assert "A combination of smote and augment." in text
    assert "With smote, the new notes hold new material too" in text
    assert "takes no part in the choice" not in text


@pytest.mark.parametrize(
    ("others", "sentences"),
    [
        ({"random": 8, "smote": 7}, ("Diffusion added something.", "less than random (40.0%)")),
        ({"random": 8, "smote": 4}, ("is not shown to add", "cannot be told from smote (20.0%)")),
        ({"smote": 1}, ("Diffusion did worse", "mcrage misses 20.0%: more than smote (5.0%)")),
        ({"augment": 8}, ("own part is unknown", "less than augment (40.0%)")),
    ],
)
def test_diffusion_is_credited_only_against_its_controls(tmp_path, others, sentences):
    arms = {name: Planted(b=lost) for name, lost in ({"none": 10, "mcrage": 4} | others).items()}
    said = da.summarize(run(tmp_path, arms))
    assert all(each in said for each in sentences)


def test_the_curve_shows_what_was_measured_on_test(tmp_path):
    chart = curve_chart(Points(run(tmp_path, {"none": Planted(doubtful=4, dear=3)})))
    (panel,) = chart.panels
    assert panel.points == {Mark.REFERENCE: (0.03, 0.5), Mark.OPEN: (0, 0.7)}
    assert list(dict.fromkeys(panel.curve)) == [(0, 0.7), (0.03, 0.5), (0.04, 0.5), (0.06, 0.5)]
    shapes = whole_drawing(chart).shapes
    allowed = next(each for each in shapes if isinstance(each, Box) and each.fill == BAND)
    own = next(each for each in shapes if isinstance(each, Dot) and each.fill == PAPER)
    # No cost at all stands at the start of the scale, whose first tick says so.
    assert own.x == allowed.x
    assert next(iter(chart.columns[0].scale.ticks.values())).startswith("≤")


def test_the_terminal_summary_stays_short(eight_arms, capsys):
    print_summary(eight_arms, Path("my out"))
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) - len(eight_arms.settings["methods"]) <= 28
    assert "-a 'my out/model'" in lines[1]
    (row,) = (line.split() for line in lines if line.startswith(" none "))
    assert " ".join(row) == "none 70.0% / 50.0% 50.0% / 30.0% 50.0% / 30.0% 0.00% / 1.00%"


@pytest.mark.parametrize("lang", ["en", "es"])
def test_eight_arms_fit_a_phone_and_names_stay_text(eight_arms, open_page, tmp_path, lang):
    da.write_report(eight_arms, tmp_path / "report.html", lang=lang, charts="svg")
    opened = open_page(tmp_path / "report.html")
    page = opened.page
    assert opened.errors == opened.requests == []
    assert HOSTILE in page.inner_text("#answer")
    assert page.locator("i").count() == 0
    assert page.evaluate("[...document.links].every(link => document.querySelector(link.hash))")
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert page.evaluate(CUT_OFF) == []
    tiles = [each.bounding_box() for each in page.locator(".tiles svg").all()]
    assert len(tiles) == 8 + 1
    assert all(tile["width"] >= 160 and tile["x"] + tile["width"] <= 390 for tile in tiles)
    assert "surrogates+augment" in (tmp_path / "charts/cost-curve.svg").read_text("utf-8")
