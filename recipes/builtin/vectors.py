"""The word vectors of new `fast` models, from the fastText vectors in spaCy's `es_core_news_md`.

That table holds 500,000 spellings, the commonest first. Each of the first 20,000 has a vector,
and a rarer one shares the nearest of those.
"""

import argparse
import re

import numpy as np
import spacy
from spacy.vocab import Vocab

from deid_audit.anonymizers.fast.hashing import key, plain
from deid_audit.anonymizers.fast.vectors import SCALE, WordVectors
from deid_audit.training.fast.word_lists import VECTORS

_COMPONENTS = 80
_LOWER, _TITLE, _UPPER = range(3)
_ONE_PIECE = re.compile(r"[^\W\d_]{2,}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pipeline", nargs="?", default="es_core_news_md", help="a name or a folder")
    vocabulary = spacy.load(parser.parse_args().pipeline).vocab
    np.savez_compressed(VECTORS, **vars(word_vectors(vocabulary)))


def word_vectors(vocabulary: Vocab) -> WordVectors:
    rows = vocabulary.vectors.key2row
    # By a plain word's key and by case, the rank and the class of its commonest spelling.
    found: dict[int, dict[int, tuple[int, int]]] = {}
    for rank, (name, row) in enumerate(rows.items()):
        if _ONE_PIECE.fullmatch(word := vocabulary.strings[name]):
            case = _UPPER if word.isupper() else _TITLE if word[0].isupper() else _LOWER
            found.setdefault(key(plain(word)), {}).setdefault(case, (rank, row + 1))

    keys = sorted(found)
    classes, usage = np.zeros((len(keys) + 1, 2), np.uint16), np.zeros((len(keys) + 1, 4))
    for entry, spellings in enumerate(map(found.__getitem__, keys), start=1):
        for case, (rank, row) in sorted(spellings.items(), key=lambda item: -item[1][0]):
            classes[entry, min(case, _TITLE)] = row
            # By Zipf's law, this grows in step with the logarithm of the frequency.
            usage[entry, case] = 0.25 + np.log(len(rows) / max(rank, 500)) / 5
    usage[:, 3] = 2 * (usage[:, _TITLE] - usage[:, _LOWER])
    table = np.vstack((np.zeros(_COMPONENTS), _reduced(np.asarray(vocabulary.vectors.data))))
    return WordVectors(np.array(keys, np.uint32), classes, _stored(usage), _stored(table))


def _reduced(vectors: np.ndarray) -> np.ndarray:
    """The main components of the vectors' directions, scaled to a length near 2."""
    directions = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)
    directions -= directions.mean(axis=0)
    left, sizes, _ = np.linalg.svd(directions, full_matrices=False)
    reduced = left[:, :_COMPONENTS] * np.sqrt(sizes[:_COMPONENTS])
    return np.asarray(2 * reduced / np.linalg.norm(reduced, axis=1).mean())


def _stored(values: np.ndarray) -> np.ndarray:
    return np.asarray((values * SCALE).round().clip(-127, 127), np.int8)


if __name__ == "__main__":
    main()
