"""Words that identify nobody, many of them invented so that the tagger has never seen them."""

from collections.abc import Sequence
from random import Random
from string import ascii_uppercase

from deid_audit.surrogates import invented_name, name_pool, verb_forms
from deid_audit.surrogates.ordinary_words import ordinary_words
from deid_audit.training.augmentation.grammar import rules


def filler(slot: str, rng: Random, sentences: Sequence[str]) -> str | None:
    """Draw words that identify nobody, many of them invented; None if the slot is no filler."""
    match slot:
        case "word":
            return rng.choice(ordinary_words())
        case "verb":
            return rng.choice(verb_forms())
        case "rare_word":
            return _stem(rng) + rng.choice(ordinary_words())[-rng.randint(2, 4) :]
        case "rare_term":
            return _stem(rng) + rng.choice(rules()["term_ending"])
        case "species":
            genus, species = (_stem(rng) + rng.choice(rules()["latin_ending"]) for _ in range(2))
            return f"{genus[0].upper()}{rng.choice((genus[1:], genus[1:], '.'))} {species}"
        case "acronym":
            letters = rng.choices(ascii_uppercase, k=rng.randint(2, 5))
            return ".".join(letters[:4]) + "." if rng.random() < 0.2 else "".join(letters)
        case "any_surname":
            return rng.choice(name_pool(rng.choice(("english", "western_european"))).surnames)
        case "invented_drug":
            stem = invented_name(rng, "western_european")[:5]
            return rng.choice((stem, stem.lower())) + rng.choice(rules()["drug_ending"])
        case "corpus_words":
            words = rng.choice(sentences).split() if sentences else ["estable"]
            first = rng.randrange(max(len(words) - 6, 1))
            return " ".join(words[first : first + rng.randint(3, 9)]).rstrip(".,;")
    return None


def _stem(rng: Random) -> str:
    first, second = rng.choice(ordinary_words()), rng.choice(verb_forms())
    return first[: rng.randint(2, 4)] + second[1 : rng.randint(2, 4)]
