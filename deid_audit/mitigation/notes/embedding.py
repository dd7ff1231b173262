"""Notes and their passages in one space: what they say, and which identifiers they hold."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from deid_audit.core import InputError, Note, gpu_memory_errors, require_extra, usable_devices
from deid_audit.identifiers import Mention, MentionKind, mentions_of
from deid_audit.io import encodable
from deid_audit.metrics import Floats
from deid_audit.mitigation.notes.passages import Outline, unmarked_text, without_spans

TFIDF = "tfidf"
# A few hundred notes cannot teach a diffusion model many more.
_TEXT_COLUMNS = 32
_MOST_WORDS = 50_000
_TEXTS_AT_ONCE = 32
# The profile's spread over notes, where the text's is 1.
_PROFILE_WEIGHT = 0.7

# From texts without identifiers to their columns.
_TextReader = Callable[[Sequence[str]], Floats]


@dataclass(frozen=True, repr=False)
class Embedding:
    # One row a note.
    notes: Floats
    # For each note, one row for each passage of its body.
    passages: list[Floats]
    # Gives other passages, each as a note of its own, their rows in the same space.
    place: Callable[[Sequence[Note]], Floats]


def check_embedding(embedding: str) -> None:
    if embedding != TFIDF:
        if not (embedding.startswith("hf:") and embedding.removeprefix("hf:")):
            raise InputError(f"unknown embedding '{embedding}'; expected tfidf or hf:NAME_OR_PATH")
        require_extra("transformers", embedding)


def embed(outlines: Sequence[Outline], embedding: str, seed: int) -> Embedding:
    """Embed the text without identifiers, and the kinds of identifier in body and frame."""
    bodies = [[unmarked_text(passage) for passage in each.body] for each in outlines]
    wholes = [
        [*map(unmarked_text, each.head), *body, *map(unmarked_text, each.tail)]
        for each, body in zip(outlines, bodies, strict=True)
    ]
    note_text, read = (
        _by_tfidf(wholes, seed) if embedding == TFIDF else _by_encoder(embedding, wholes, seed)
    )

    in_passages = [[passage.within(each.source.gold) for passage in each.body] for each in outlines]
    in_body = _counts([list(chain(*each)) for each in in_passages])
    in_frame = _counts([each.source.gold for each in outlines]) - in_body
    note_profile = np.log1p(np.hstack((in_body, in_frame)))
    varies = note_profile.std(axis=0) > 1e-9
    text_scale, profile_scale = 1 / _spread(note_text), _PROFILE_WEIGHT / _spread(note_profile)

    def joined(text: Floats, profile: Floats) -> Floats:
        return np.hstack((text * text_scale, profile[:, varies] * profile_scale))

    def of_passages(texts: Sequence[str], mentions: Sequence[Sequence[Mention]]) -> Floats:
        profile = np.pad(np.log1p(_counts(mentions)), ((0, 0), (0, len(MentionKind))))
        return joined(read(texts) if texts else note_text[:0], profile)

    def place(passages: Sequence[Note]) -> Floats:
        texts = [without_spans(each.text, each.spans) for each in passages]
        return of_passages(texts, list(map(mentions_of, passages)))

    own = of_passages(list(chain(*bodies)), list(chain(*in_passages)))
    ends = np.cumsum([len(body) for body in bodies])[:-1]
    return Embedding(joined(note_text, note_profile), np.split(own, ends), place)


def unit_rows(rows: Floats) -> Floats:
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    return np.asarray(rows / np.where(lengths > 1e-9, lengths, 1))


def _by_tfidf(notes: Sequence[Sequence[str]], seed: int) -> tuple[Floats, _TextReader]:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.utils.extmath import randomized_svd

    words = TfidfVectorizer(
        strip_accents="unicode",
        token_pattern=r"[^\W\d_]{2,}",
        sublinear_tf=True,
        max_features=_MOST_WORDS,
    )
    try:
        weights = words.fit_transform([" ".join(note) for note in notes])
    except ValueError:
        # The notes hold nothing but identifiers.
        return np.zeros((len(notes), 1)), lambda texts: np.zeros((len(texts), 1))
    *_, topics = randomized_svd(weights, min(_TEXT_COLUMNS, *weights.shape), random_state=seed)
    return unit_rows(weights @ topics.T), lambda texts: unit_rows(words.transform(texts) @ topics.T)


def _by_encoder(spec: str, notes: Sequence[Sequence[str]], seed: int) -> tuple[Floats, _TextReader]:
    """Embed a note as the mean of its passages, so that none is cut at the model's window."""
    from sklearn.utils.extmath import randomized_svd

    known: dict[str, Floats] = {}

    def encoded(texts: Sequence[str]) -> Floats:
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            known.update(zip(new, _encode(spec, new), strict=True))
        return np.array([known[text] for text in texts])

    encoded(list(chain(*notes)))
    means = np.array([encoded(note).mean(axis=0) for note in notes])
    centre = means.mean(axis=0)
    *_, axes = randomized_svd(means - centre, min(_TEXT_COLUMNS, *means.shape), random_state=seed)

    def reduced(rows: Floats) -> Floats:
        return unit_rows((rows - centre) @ axes.T)

    return reduced(means), lambda texts: reduced(encoded(texts))


@gpu_memory_errors()
def _encode(spec: str, texts: Sequence[str]) -> Floats:
    """Average a Hugging Face encoder's last layer over each text's tokens."""
    import torch

    from deid_audit.anonymizers.hf.opening import open_model

    opened, device = open_model(spec, spec.removeprefix("hf:")), usable_devices()[0]
    model = opened.model.base_model.to(device).eval()
    # Texts of like length waste no work on padding.
    order = np.argsort([len(text) for text in texts], kind="stable")
    means = []
    for first in range(0, len(order), _TEXTS_AT_ONCE):
        batch = opened.tokenizer(
            [encodable(texts[index]) for index in order[first : first + _TEXTS_AT_ONCE]],
            padding=True,
            truncation=True,
            max_length=opened.longest_window,
            return_tensors="pt",
        ).to(device)
        mask = batch["attention_mask"].unsqueeze(-1)
        with torch.inference_mode():
            total = (model(**batch).last_hidden_state * mask).sum(dim=1)
        means.append((total / mask.sum(dim=1).clamp(min=1)).cpu().numpy())
    return np.concatenate(means).astype(np.float64)[np.argsort(order)]


def _counts(groups: Sequence[Sequence[Mention]]) -> Floats:
    """Count the mentions of each group, in one column a kind."""
    counts = np.zeros((len(groups), len(MentionKind)))
    for row, mentions in enumerate(groups):
        for mention in mentions:
            counts[row, mention.kind.value - 1] += 1
    return counts


def _spread(rows: Floats) -> float:
    spread = float(np.sqrt(rows.var(axis=0).sum()))
    return spread if spread > 1e-9 else 1.0
