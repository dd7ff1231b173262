"""INCEpTION's exports: XMI files, one document's zip, or a whole project, zipped or not."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from deid_audit.core import InputError, Notice
from deid_audit.formats import uima
from deid_audit.formats.records import Record, flag_if_empty, merge_versions, with_notice
from deid_audit.formats.rows.row import NOBODY_ANNOTATED
from deid_audit.io import decode_text, limits, parse_json, read_archive, read_text, read_zip_bytes

# Before release 25, digits follow the name.
_PROJECT = "exportedproject*.json"
_WORK = re.compile(
    r"(?:^|/)(?P<stage>annotation|curation)/(?P<document>[^/]+)/(?P<user>[^/]+)\.(?:zip|json|xmi)$"
)
# What every annotator starts from.
_UNTOUCHED = "INITIAL_CAS"
_CURATOR = "CURATION_USER"
# Many releases export under a temporary file's name: `ana8090299544098498525.json`.
_RANDOM_SUFFIX = re.compile(r"_{0,2}\d{8,}")

Files = Mapping[str, bytes]
# The state of a document under None, and of each annotator's work on it under their name.
States = Mapping[str, Mapping[str | None, object]]


def is_project(folder: Path) -> bool:
    worked_on = (*folder.glob("annotation/*/*"), *folder.glob("curation/*/*"))
    has_work = any(file.suffix in (".zip", ".json", ".xmi") for file in worked_on)
    return has_work or any(folder.glob(_PROJECT))


def read_xmi(path: Path, stem: str | None, predicted: bool) -> Iterator[Record]:
    beside = (folder / uima.TYPE_SYSTEM for folder in (path.parent, path.absolute().parent.parent))
    type_system = next((read_text(file) for file in beside if file.is_file()), None)
    record = uima.xmi_record(read_text(path), type_system, str(path), uima.note_id(path.name))
    yield flag_if_empty(record, predicted)


def read_export(path: Path, stem: str | None, predicted: bool) -> Iterator[Record]:
    files = read_archive(path, _is_needed, str(path), limits.MOST_WHOLE_BYTES)
    project = next((name for name in files if PurePosixPath(name).match(_PROJECT)), None)
    work: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for match in filter(None, map(_WORK.search, sorted(files))):
        user = _CURATOR if match["stage"] == "curation" else match["user"]
        work[match["document"]][user] = match.string
    if project and not work:
        raise InputError(
            f"{path}: holds annotations only in INCEpTION's internal form; export the project "
            "again with UIMA CAS JSON or XMI as its secondary format"
        )
    if not work:
        names = _cas_names(files, str(path))
        for name in names:
            default_id = uima.note_id((PurePosixPath(name) if len(names) > 1 else path).stem)
            yield flag_if_empty(_cas_record(name, files, str(path), default_id), predicted)
        return
    states = _states(files[project], f"{path}: {project}") if project else {}
    for document in sorted({*work, *states}):
        yield _document(
            document, work[document], states.get(document, {}), files, str(path), predicted
        )


def _is_needed(name: str) -> bool:
    parts = PurePosixPath(name).parts
    if any(part.startswith((".", "__MACOSX")) for part in parts) or "source" in parts[:-1]:
        return False
    return name.endswith((".xmi", ".json", uima.TYPE_SYSTEM)) or _WORK.search(name) is not None


def _cas_names(files: Files, shown: str) -> list[str]:
    names = [n for n in sorted(files) if n.endswith(".xmi") or b'"%FEATURE_STRUCTURES"' in files[n]]
    if not names:
        raise InputError(
            f"{shown}: holds no UIMA CAS JSON or XMI; unpack any other zip, and name its folder"
        )
    return names


def _cas_record(name: str, files: Files, shown: str, default_id: str) -> Record:
    origin = f"{shown}: {name}"
    if name.endswith(".zip"):
        name, files = _only_cas(read_zip_bytes(files[name], origin), origin)
    text = decode_text(files[name], origin)
    if name.endswith(".xmi"):
        beside = (str(folder / uima.TYPE_SYSTEM) for folder in PurePosixPath(name).parents)
        type_system = next(
            (decode_text(files[each], origin) for each in beside if each in files), None
        )
        return uima.xmi_record(text, type_system, origin, default_id)
    content = parse_json(text, origin)
    if not isinstance(content, dict) or not uima.is_cas(content):
        raise InputError(f"{origin}: not UIMA CAS JSON; export as that, or as UIMA CAS XMI")
    return uima.json_record(content, origin, default_id)


def _only_cas(files: Files, shown: str) -> tuple[str, Files]:
    name, *others = _cas_names(files, shown)
    if others:
        raise InputError(f"{shown}: holds several documents where one is expected")
    return name, files


def _states(content: bytes, origin: str) -> States:
    project = parse_json(decode_text(content, origin), origin)
    states: defaultdict[str, dict[str | None, object]] = defaultdict(dict)
    for key in ("source_documents", "annotation_documents"):
        listed = project.get(key) if isinstance(project, dict) else None
        for each in listed if isinstance(listed, list) else ():
            if isinstance(each, dict) and isinstance(each.get("name"), str):
                user = None if key == "source_documents" else str(each.get("user"))
                states[each["name"]][user] = _state(each)
    return states


def _state(work: Mapping[str, object]) -> object:
    """The state of someone's work. A manager can close what its annotator never finished."""
    state = work.get("state")
    return (work.get("annotatorState", state) or "IN_PROGRESS") if state == "FINISHED" else state


def _user(
    stem: str, file: str, files: Files, states: Mapping[str | None, object], shown: str
) -> str:
    """Whose work a file is. A zip such as `inception-document123.zip` tells it only inside."""
    known = [_UNTOUCHED, *filter(None, states)]
    if stem not in known and file.endswith(".zip"):
        origin = f"{shown}: {file}"
        stem = PurePosixPath(_only_cas(read_zip_bytes(files[file], origin), origin)[0]).stem
    fitting = (
        user
        for user in known
        if stem == user or (stem.startswith(user) and _RANDOM_SUFFIX.fullmatch(stem, len(user)))
    )
    return max(fitting, key=len, default=stem)


def _document(
    name: str,
    work: Mapping[str, str],
    states: Mapping[str | None, object],
    files: Files,
    shown: str,
    predicted: bool,
) -> Record:
    """The curated version; or else the finished ones; or else what has been marked so far."""
    note_id = uima.note_id(name)

    def versions(users: Sequence[str]) -> list[Record]:
        return [replace(_cas_record(work[u], files, shown, note_id), id=note_id) for u in users]

    users = {stem: _user(stem, file, files, states, shown) for stem, file in work.items()}
    state = {stem: states.get(user) for stem, user in users.items()}
    people = [u for u in work if users[u] != _UNTOUCHED and state[u] not in ("IGNORE", "NEW")]
    if _CURATOR in work and states.get(None) in (None, "CURATION_FINISHED"):
        return versions([_CURATOR])[0]
    if finished := [user for user in people if state[user] == "FINISHED"]:
        return merge_versions(versions(finished))
    begun = versions(people)
    if marked := [version for version in begun if version.annotations]:
        return (
            with_notice(merge_versions(marked), Notice("annotation_unfinished"))
            if states
            else merge_versions(marked)
        )
    if begun and not states:
        return flag_if_empty(begun[0], predicted)
    unread = begun or versions(list(work)[:1]) or [Record(note_id, shown, ())]
    return replace(unread[0], annotations=(), unannotated=NOBODY_ANNOTATED)
