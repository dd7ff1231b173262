"""One made-up note: prose, a form, a terse referral, or the corpus's sentences with names in."""

import re
from collections.abc import Collection, Sequence
from random import Random

from deid_audit.surrogates import Text, capitalized, merge_text
from deid_audit.training.augmentation.forms import Forms
from deid_audit.training.augmentation.grammar import Grammar
from deid_audit.training.augmentation.slots import SlotFiller
from deid_audit.training.augmentation.styles import hurried

_THE_PATIENT = re.compile(r"\b(?:[Ee]l|[Ll]a|(?<=\ba)l|(?<=\bde)l) (?:paciente|enferm[oa])\b")
# These give themselves away by shape or by their own cue, so they can stand anywhere.
_ASIDES = (
    "{?|{patient}|{patient}|{given}|{doctor}|{relative}|{number_phrase}|{on_date}|{on_date}|{phone}"
    "|{identity}|{email}|en {place}|en {centre}|en {street}|con {the_doctor}"
    "|{?|a|de|con} {someone}}"
)
_LONG_WORD = re.compile(r"[^\W\d]{5,}")
_REWORDED = 0.15
_BETWEEN_SENTENCES = (" ", " ", " ", "\n", "\n", "\n- ", "\n\n")
_TERSE_SHARE = 0.2
_TERSE_PASSAGES, _FORM_PASSAGES = 0.03, 0.04
# The rules that a terse note is made of, and what stands between its entries.
_TERSE_KINDS = ("{referral_entry}",) * 5 + ("{dental_entry}",) * 3 + ("{ward_entry}",) * 2
_BETWEEN_ENTRIES = (
    " ",
    " ",
    ", ",
    ", ",
    ". ",
    ". ",
    ".",
    ",",
    " - ",
    "; ",
    " / ",
    "  ",
    ".- ",
    "\n",
)


class Composer:
    """Writes one note. `sentences` hold no identifier; `kinds` are those that have a label."""

    def __init__(self, rng: Random, sentences: Sequence[str], kinds: Collection[str]) -> None:
        self._rng, self._sentences, self._kinds = rng, sentences, kinds
        self._slots = SlotFiller(rng, sentences)
        self._grammar = Grammar(rng, self._slots.fill, female=self._slots.female)

    def write(self) -> list[Text]:
        return self._terse() if self._rng.random() < _TERSE_SHARE else self._prose()

    def passage(self) -> list[Text]:
        """Write one sentence, or now and then a form or terse entries. It may come out empty."""
        draw = self._rng.random()
        if draw < _TERSE_PASSAGES:
            return self._terse()
        if draw < _TERSE_PASSAGES + _FORM_PASSAGES:
            form = Forms(self._rng, self._grammar, self._usable).write()
            return form if self._usable(form) else []
        sentence = self._sentence()
        return _tidied(sentence) if self._usable(sentence) else []

    def around(self, sentence: str) -> list[Text]:
        """Put an identifier into a sentence that has none. It may come out empty."""
        parts = self._with_identifier(sentence)
        return _tidied(parts) if self._usable(parts) else []

    def _terse(self) -> list[Text]:
        """Run entries on. Most such notes get identifiers, lest capitals pass for plain text."""
        rng, parts = self._rng, []
        plain, identifying = rng.choice(_TERSE_KINDS), rng.choice((0, 0.3, 0.5, 0.6))
        usual = rng.choice(_BETWEEN_ENTRIES)
        for _ in range(rng.randint(1, 15)):
            rule = "{referral_identity}" if rng.random() < identifying else plain
            entry = self._grammar.write(rule)
            if self._usable(entry):
                between = usual if rng.random() < 0.6 else rng.choice(_BETWEEN_ENTRIES)
                parts += [*_tidied(entry), Text(between)]
        return hurried(parts[: -1 if rng.random() < 0.7 else None], rng)

    def _prose(self) -> list[Text]:
        rng, parts = self._rng, []
        if rng.random() < 0.25:
            heading = "".join(part.text for part in self._grammar.write("{heading}"))
            parts.append(Text(rng.choice((heading, heading.upper())) + rng.choice(("\n", ". "))))
        has_form = rng.random() < 0.3
        if has_form:
            form = Forms(rng, self._grammar, self._usable).write()
            parts += [*form, Text("\n")] if self._usable(form) else []
        between = rng.choice(_BETWEEN_SENTENCES)
        for _ in range(rng.randint(1, 3) if has_form else rng.randint(5, 10)):
            sentence = self._sentence()
            if self._usable(sentence):
                parts += [*_tidied(sentence), Text(between if rng.random() < 0.85 else "\n")]
        return parts

    def _usable(self, parts: list[Text]) -> bool:
        return all(part.label is None or part.label in self._kinds for part in parts)

    def _sentence(self) -> list[Text]:
        draw = self._rng.random()
        if draw < 0.56:
            sentence = self._grammar.write("{identifying}")
            return self._reworded(sentence) if draw < _REWORDED else sentence
        if draw < 0.89 or not self._sentences:
            return self._grammar.write("{clinical}{?|.|.|.|}")
        return self._with_identifier(self._rng.choice(self._sentences))

    def _reworded(self, sentence: list[Text]) -> list[Text]:
        """Change some words, so that the tagger cannot learn the templates by heart."""

        def other(match: re.Match[str]) -> str:
            if self._rng.random() > 0.4:
                return match[0]
            slot = "verb" if match[0].endswith(("a", "e", "ó", "ado", "ar")) else "word"
            return self._slots.fill(slot).text

        return [part if part.label else Text(_LONG_WORD.sub(other, part.text)) for part in sentence]

    def _with_identifier(self, sentence: str) -> list[Text]:
        rng, write = self._rng, self._grammar.write
        if match := _THE_PATIENT.search(sentence):
            before = sentence[: match.start()] + (" " if match[0].startswith("l ") else "")
            return [Text(before), *write("{someone}"), Text(sentence[match.end() :])]
        words = sentence.split(" ")
        if re.fullmatch(r"Se|No|\w+(?:ó|aba)|Presenta|Refiere|Acude|Ingresa", words[0]):
            return [*write("{someone} "), Text(sentence[0].lower() + sentence[1:])]
        place = rng.randint(1, len(words))
        opens, closes = rng.choice(((" ", " "), (" ", " "), (", ", ", "), (" (", ") ")))
        before, after = " ".join(words[:place]), " ".join(words[place:])
        return [Text(before + opens), *write(_ASIDES), Text(closes + after)]


def _tidied(parts: list[Text]) -> list[Text]:
    """Drop the stray spaces and commas that empty choices leave, and start with a capital."""
    merged = merge_text(parts)
    for index, part in enumerate(merged):
        if part.label is None:
            text = re.sub(r"[ ,]+(?=[.,](?!\d))| (?= )", "", part.text)
            merged[index] = Text(text if index else text.lstrip(" ,"))
    kept = [part for part in merged if part.text]
    return kept if kept[0].label in ("email", "url") else capitalized(kept)
