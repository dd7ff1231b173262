"""Notes saved as each tool saves them: by the tool's own library where it has one."""

import io
import json
import re
import zipfile
from dataclasses import asdict
from functools import cache, partial
from xml.sax.saxutils import escape, quoteattr

import pandas as pd

NAMED_ENTITY = "de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity"
METADATA = "de.tudarmstadt.ukp.dkpro.core.api.metadata.type.DocumentMetaData"
TOKEN = "de.tudarmstadt.ukp.dkpro.core.api.segmentation.type.Token"


def quote(note, span):
    return note.text[span.start : span.end]


def utf16(note, offset):
    return len(note.text[:offset].encode("utf-16-le")) // 2


def patient(note):
    return {"patient_id": note.patient_id, **note.attributes}


def save_lines(path, rows):
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), "utf-8")
    return path


def save_json(path, value):
    path.write_text(json.dumps(value, indent=1), "utf-8")
    return path


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def save_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def native(notes, folder):
    return save_lines(folder / "notes.jsonl", map(asdict, notes))


def json_list(notes, folder):
    return save_json(folder / "notes.json", [asdict(note) for note in notes])


def brat(notes, folder):
    for note in notes:
        lines = (
            f"T{n}\t{s.label} {s.start} {s.end}\t{quote(note, s)}\n"
            for n, s in enumerate(note.spans)
        )
        save_files(folder, {f"{note.id}.txt": note.text, f"{note.id}.ann": "".join(lines)})
    return folder


def i2b2(notes, folder):
    for note in notes:
        tags = "".join(
            f'<T start="{s.start}" end="{s.end}" TYPE="{s.label}" '
            f"text={quoteattr(quote(note, s))}/>"
            for s in note.spans
        )
        xml = f"<MEDDOCAN><TEXT>{escape(note.text)}</TEXT><TAGS>{tags}</TAGS></MEDDOCAN>"
        save_files(folder, {f"{note.id}.xml": xml})
    return folder


def tagged(note, scheme="IOB2"):
    """Words and punctuation marks, each with its tag."""
    tokens = list(re.finditer(r"\w+|\S", note.text))
    tags = ["O"] * len(tokens)
    first, last, single = {"BIOES": "BES", "BILOU": "BLU"}.get(scheme, "BIB")
    for span in note.spans:
        inside = [n for n, token in enumerate(tokens) if span.start <= token.start() < span.end]
        prefixes = [first, *"I" * (len(inside) - 2), last] if inside[1:] else [single]
        follows_its_like = inside[0] and tags[inside[0] - 1][2:] == span.label
        if scheme == "IOB1" and not follows_its_like:
            prefixes[0] = "I"
        for n, prefix in zip(inside, prefixes, strict=True):
            tags[n] = f"{prefix}-{span.label}"
    return [token[0] for token in tokens], tags


def conll(notes, folder, scheme="IOB2"):
    lines = []
    for note in notes:
        lines += [f"# newdoc id = {note.id}", f"# patient_id = {note.patient_id}"]
        lines += [f"# meta::{name} = {value}" for name, value in note.attributes.items()]
        lines += [*map("\t".join, zip(*tagged(note, scheme), strict=True)), ""]
    return save_files(folder, {"notes.conll": "\n".join(lines)}) / "notes.conll"


def conll_2003(notes, folder):
    for note in notes:
        rows = (f"{word} NN B-NP {tag}\n" for word, tag in zip(*tagged(note, "IOB1"), strict=True))
        save_files(folder, {f"{note.id}.txt": "-DOCSTART- -X- -X- O\n\n" + "".join(rows)})
    return folder


@cache
def spanish():
    import spacy

    return spacy.blank("es")


def docbin(notes, folder):
    from spacy.tokens import DocBin

    docs = DocBin(store_user_data=True)
    for note in notes:
        doc = spanish()(note.text)
        doc.ents = [doc.char_span(span.start, span.end, span.label) for span in note.spans]
        doc.user_data.update({("._.", "note_id", None, None): note.id, **patient(note)})
        docs.add(doc)
    docs.to_disk(folder / "notes.spacy")
    return folder / "notes.spacy"


def span_rows(notes):
    return [
        {"id": n.id, "text": n.text, "spans": [asdict(span) for span in n.spans], **patient(n)}
        for n in notes
    ]


def frame(notes, folder=None):
    return pd.DataFrame(span_rows(notes))


def dataset_of_spans(notes, folder=None):
    from datasets import Dataset

    def lists(note):
        return {key: [getattr(s, key) for s in note.spans] for key in ("start", "end", "label")}

    return Dataset.from_list(
        [{"id": n.id, "text": n.text, "entities": lists(n), **patient(n)} for n in notes]
    )


def dataset_of_tags(notes, folder=None):
    from datasets import ClassLabel, Dataset, List

    names = ["O", *sorted({tag for note in notes for tag in tagged(note)[1]} - {"O"})]
    rows = [
        {"id": n.id, "tokens": tokens, "ner_tags": list(map(names.index, tags)), **patient(n)}
        for n in notes
        for tokens, tags in [tagged(n)]
    ]
    return Dataset.from_list(rows).cast_column("ner_tags", List(ClassLabel(names=names)))


def saved(make, notes, folder):
    make(notes).save_to_disk(folder / "saved")
    return folder / "saved"


def parquet(make, notes, folder):
    make(notes).to_parquet(folder / "notes.parquet")
    return folder / "notes.parquet"


def table(name, separator, notes, folder):
    """pandas writes each list of spans as Python does, not as JSON."""
    frame(notes).to_csv(folder / name, sep=separator, index=False)
    return folder / name


def workbook(notes, folder):
    cells = frame(notes).assign(spans=lambda rows: rows.spans.map(json.dumps))
    cells.to_excel(folder / "notes.xlsx", index=False)
    return folder / "notes.xlsx"


def row_a_span(notes, folder):
    rows = [
        {"id": note.id, "text": note.text, **patient(note), **span}
        for note in notes
        for span in [*map(asdict, note.spans)] or [{}]
    ]
    pd.DataFrame(rows).to_csv(folder / "spans.csv", index=False)
    return folder / "spans.csv"


def doccano(notes, folder):
    rows = (
        {"id": number, "text": note.text, "note_id": note.id, **patient(note), "Comments": []}
        | {"label": [[span.start, span.end, span.label] for span in note.spans]}
        for number, note in enumerate(notes)
    )
    return save_lines(folder / "admin.jsonl", rows)


def doccano_relations(notes, folder):
    def entity(span):
        return {"id": 1, "label": span.label, "start_offset": span.start, "end_offset": span.end}

    rows = (
        {"id": n.id, "text": n.text, "meta": patient(n), "entities": [*map(entity, n.spans)]}
        | {"relations": []}
        for n in notes
    )
    return save_lines(folder / "admin.jsonl", rows)


def prodigy_task(note, **changes):
    task = {"text": note.text, "meta": {"id": note.id, **patient(note)}, "_input_hash": 1}
    task |= {"tokens": [{"text": "x", "id": 0}], "_view_id": "ner_manual", "answer": "accept"}
    return task | ({"spans": [*map(asdict, note.spans)]} if note.spans else {}) | changes


def prodigy(notes, folder):
    return save_lines(folder / "dataset.jsonl", map(prodigy_task, notes))


def regions(note):
    return [
        {"start": s.start, "end": s.end, "text": quote(note, s), "labels": [s.label]}
        for s in note.spans
    ]


def label_studio_work(note, **changes):
    result = [{"from_name": "ner", "type": "labels", "value": value} for value in regions(note)]
    return {"result": result, "was_cancelled": False, "ground_truth": False} | changes


def label_studio_task(note, *annotations, predictions=()):
    data = {"id": note.id, "historia": note.text, **patient(note)}
    return {"id": 1, "data": data, "annotations": annotations, "predictions": predictions}


def label_studio(notes, folder):
    tasks = [label_studio_task(note, label_studio_work(note)) for note in notes]
    return save_json(folder / "project.json", tasks)


def label_studio_rows(notes):
    return [
        {"text": n.text, "note_id": n.id, **patient(n), "id": 1, "annotator": 1, "annotation_id": 2}
        | ({"phi": regions(n)} if n.spans else {})
        for n in notes
    ]


def label_studio_min(notes, folder):
    return save_json(folder / "project.json", label_studio_rows(notes))


def label_studio_csv(notes, folder):
    rows = pd.DataFrame(label_studio_rows(notes))
    rows["phi"] = rows["phi"].map(json.dumps, na_action="ignore")
    rows.to_csv(folder / "project.csv", index=False)
    return folder / "project.csv"


@cache
def uima_types():
    from cassis import TypeSystem

    types = TypeSystem()
    for name, parent, features in (
        (NAMED_ENTITY, "uima.tcas.Annotation", ("identifier", "value")),
        (TOKEN, "uima.tcas.Annotation", ()),
        (METADATA, "uima.tcas.DocumentAnnotation", ("documentTitle",)),
        ("webanno.custom.PHI", "uima.tcas.Annotation", ("nota", "kind")),
        ("webanno.custom.Patient", "uima.cas.AnnotationBase", ("patient_id", "sex", "age")),
    ):
        kind = types.create_type(name, parent)
        for feature in features:
            types.create_feature(kind, feature, "uima.cas.String")
    relation = types.create_type("webanno.custom.Relative")
    for feature in ("Governor", "Dependent"):
        types.create_feature(relation, feature, "uima.tcas.Annotation")
    return types


def cas(note, layer=NAMED_ENTITY, feature="value"):
    from cassis import Cas

    content, new = Cas(uima_types(), sofa_string=note.text), uima_types().get_type
    content.add(new(METADATA)(begin=0, end=len(note.text), documentTitle=f"{note.id}.txt"))
    content.add(new("webanno.custom.Patient")(**{k: str(v) for k, v in patient(note).items()}))
    for word in re.finditer(r"\S+", note.text):
        content.add(new(TOKEN)(begin=word.start(), end=word.end()))
    for span in note.spans:
        mark = new(layer)(begin=span.start, end=span.end, **{feature: span.label})
        link = new("webanno.custom.Relative")(begin=0, end=span.end, Governor=mark, Dependent=mark)
        content.add_all([mark, link])
    return content


def cas_json(notes, folder):
    return save_files(folder, {f"{note.id}.json": cas(note).to_json() for note in notes})


def cas_xmi(notes, folder):
    files = {
        f"{n.id}.xmi": cas(n, "webanno.custom.PHI", "kind").to_xmi(pretty_print=True) for n in notes
    }
    return save_files(folder, files | {"TypeSystem.xml": uima_types().to_xml()})


def inception_files(work):
    """From each note as a user left it, with the user and the state of the work."""
    files, project = {}, {"source_documents": [], "annotation_documents": []}
    for note, user, state in work:
        name, is_curated = f"{note.id}.txt", user == "CURATION_USER"
        inner = {f"{user}.xmi": cas(note).to_xmi(), "TypeSystem.xml": uima_types().to_xml()}
        files[f"{'curation' if is_curated else 'annotation'}/{name}/{user}.zip"] = zipped(inner)
        files[f"source/{name}"] = note.text
        project["annotation_documents"].append({"name": name, "user": user, "state": state})
        stage = state if is_curated else "ANNOTATION_IN_PROGRESS"
        project["source_documents"].append({"name": name, "state": stage})
    return files | {"exportedproject.json": json.dumps(project)}


def inception_zip(notes, folder):
    files = inception_files((note, "ana", "FINISHED") for note in notes)
    return save_files(folder, {"project.zip": zipped(files)}) / "project.zip"


def inception_folder(notes, folder):
    return save_files(folder, inception_files((note, "ana", "FINISHED") for note in notes))


OBJECTS = {
    "DataFrame": frame,
    "list of dicts": lambda notes, _: span_rows(notes),
    "Dataset of spans": dataset_of_spans,
    "Dataset of tags": dataset_of_tags,
}
FILES = {
    "JSON Lines": native,
    "JSON list": json_list,
    "brat": brat,
    "i2b2": i2b2,
    **{f"CoNLL {s} tags": partial(conll, scheme=s) for s in ("IOB1", "IOB2", "BIOES", "BILOU")},
    "CoNLL-2003 tags": conll_2003,
    "DocBin": docbin,
    "saved spans": partial(saved, dataset_of_spans),
    "saved tags": partial(saved, dataset_of_tags),
    "Parquet of a DataFrame": partial(parquet, frame),
    "Parquet of tags": partial(parquet, dataset_of_tags),
    "CSV": partial(table, "notes.csv", ","),
    "CSV with semicolons": partial(table, "notes.csv", ";"),
    "TSV": partial(table, "notes.tsv", "\t"),
    "xlsx": workbook,
    "a row a span": row_a_span,
    "doccano": doccano,
    "doccano with relations": doccano_relations,
    "Prodigy": prodigy,
    "Label Studio": label_studio,
    "Label Studio JSON-MIN": label_studio_min,
    "Label Studio CSV": label_studio_csv,
    "CAS JSON": cas_json,
    "CAS XMI": cas_xmi,
    "INCEpTION zip": inception_zip,
    "INCEpTION folder": inception_folder,
}
