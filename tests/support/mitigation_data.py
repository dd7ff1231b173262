"""Small corpora for `mitigate`, and taggers whose errors are planted."""

from random import Random

from deid_audit import Corpus
from deid_audit.anonymizers import as_adapters
from deid_audit.mitigation.notes.task import NoteTask
from deid_audit.mitigation.task import Fit
from tests.support.markup import note

MARKER = "Zqxmarcador"
_NAMES = ("Ana", "Luis", "Marta", "Iker", "Rosa", "Pablo", "Nuria", "Omar", "Elena", "Hugo")


def corpus(prefix, sizes):
    """`sizes` gives each ward's number of patients, who have two notes each."""
    rng, notes = Random(prefix), []
    for ward, size in sizes.items():
        for number in range(2 * size):
            first, second = rng.sample(_NAMES, 2)
            text = (
                f"Paciente: [NAME {first} {MARKER}].\nNHC: [ID {rng.randrange(10**7)}].\n"
                f"Acude con [NAME {second}] por tos, {MARKER.lower()} y fiebre."
            )
            name = f"{prefix}-{list(sizes).index(ward)}"
            notes.append(note(text, f"{name}-{number}", f"{name}-p{number // 2}", ward=ward))
    return Corpus(notes, source=prefix)


def plant(monkeypatch, miss_rates, sloppy=()):
    """Instead of training, miss each span with the chance `miss_rates(method, split, ward)`.

    The `sloppy` methods also hide an ordinary word. Returns a list of the fits made.
    """
    made = []

    def fit(task, method, seed, product, progress):
        progress(0, 1, "")
        made.append((method, seed))
        outcomes = {}
        for split, judged in task.scorers.items():
            rng, found = Random(f"{method} {seed} {split}"), {}
            for each in judged.notes:
                chance = miss_rates(method, split, each.attributes["ward"])
                found[each.text] = [span for span in each.spans if rng.random() >= chance]
                found[each.text] += [(0, 8)] * (method in sloppy)
            outcomes[split] = judged.count(*as_adapters({method: found.__getitem__}))
        product.mkdir(exist_ok=True)
        (product / "made-by").write_text(f"{method} {seed}")
        added = 0 if method == "none" else 3
        return Fit(outcomes, [{"attribute": "ward", "group": "a", "real": 5, "synthetic": added}])

    monkeypatch.setattr(NoteTask, "fit", fit)
    return made
