"""An annotated note as a probe's template, and that template with a known patient in it."""

import deid_audit as da
from deid_audit.identifiers import NameList
from deid_audit.probing.corpus_templates import corpus_templates
from deid_audit.probing.patients import Age, Papers, Patient, Person
from deid_audit.probing.rendering import render
from tests.support.markup import note

PAPERS = Papers("RUT", "1-9", "999", "Prat 1", "Talca")


def template(marked, slots=None, **attributes):
    (found,), _ = corpus_templates(da.Corpus([note(marked, **attributes)]), slots or {})
    return found


def rewritten(found, sex):
    first = "Uxía" if sex == "female" else "Brais"
    person = Person(NameList("x", (), (), ()), sex, first, ("Souto", "do Campo"))
    return render(found.segments, Patient(person, PAPERS, Age(40, 5, 9)))
