"""The names and fixed sentences that findings and pages use. `say` translates each."""

from typing import NamedTuple

from deid_audit.report.language import message


class MetricText(NamedTuple):
    title: str
    # What it compares, in a few plain words.
    asks: str
    sees: str
    misses: str


METRICS = {
    "equal_opportunity": MetricText(
        message("Equal opportunity"),
        message("Is the same share of each group's identifiers hidden?"),
        message("Whether the same share of each group's sensitive words is hidden."),
        message("A group whose notes hold more identifiers leaks more of them at the same recall."),
    ),
    "equalized_odds": MetricText(
        message("Equalized odds"),
        message("And does each lose the same share of its text?"),
        message("Whether recall is equal, and the same share of ordinary text is wrongly hidden."),
        message("Ordinary text is so plentiful that one group can lose several times more unseen."),
    ),
    "conditional_use_accuracy_equality": MetricText(
        message("Conditional use accuracy equality"),
        message("Is the redacted note as reliable for each group?"),
        message(
            "Whether what was hidden is as often sensitive, and what was left as often harmless."
        ),
        message(
            "Almost all text left is harmless, so one group can leak several times more unseen."
        ),
    ),
    "treatment_equality": MetricText(
        message("Treatment equality"),
        message("Is there the same balance of leaks and lost text?"),
        message("Whether the balance between missed and wrongly hidden words is the same."),
        message(
            "It ignores what was rightly hidden, so far more of a group's identifiers may show."
        ),
    ),
}

RATES = {
    "recall": message("the recall"),
    "precision": message("the precision"),
    "fpr": message("the false positive rate"),
    "npv": message("the negative predictive value"),
    "fn_fp_ratio": message("the ratio of misses to wrongly hidden words"),
    "miss_rate": message("the miss rate"),
    "leaks_per_patient": message("the number of leaks per patient"),
    "loss_rate": message("the share of ordinary text lost"),
    "omission_rate": message("the sensitive share of visible text"),
}
RATE_HEADINGS = {
    "recall": message("Recall: sensitive words hidden"),
    "precision": message("Precision: hidden words that are sensitive"),
    "fpr": message("False positive rate: ordinary words hidden"),
    "npv": message("Negative predictive value: visible words that are harmless"),
    "fn_fp_ratio": message("Misses per wrongly hidden word"),
    "miss_rate": message("Harm: sensitive words left visible"),
    "leaks_per_patient": message("Harm: leaks per patient"),
    "loss_rate": message("Harm: ordinary text lost"),
    "omission_rate": message("Harm: visible words that are sensitive"),
}

VERDICTS = {
    "gap": message("gap"),
    "within_margin": message("within margin"),
    "inconclusive": message("inconclusive"),
    "too_small": message("too small"),
    "undefined": message("undefined"),
}

# Exposure comes before lost text.
RATE_ORDER = (
    *("miss_rate", "recall", "leaks_per_patient", "omission_rate", "npv"),
    *("loss_rate", "fpr", "precision", "fn_fp_ratio"),
)
HIGHER_IS_BETTER = ("recall", "precision", "npv")

# What a gap means for the group: when it is worse off, and when it is better off.
_EXPOSURE = (
    message("{who} are more exposed than {whom}."),
    message("{who} are less exposed than {whom}."),
)
_RESIDUE = (
    message("{who} have more identifiers in the text left than {whom}."),
    message("{who} have fewer identifiers in the text left than {whom}."),
)
_LOSS = (
    message("{who} lose more clinical text than {whom}."),
    message("{who} lose less clinical text than {whom}."),
)
CLAIMS = {
    "miss_rate": _EXPOSURE,
    "recall": _EXPOSURE,
    "leaks_per_patient": (
        message("{who} have more leaks each than {whom}."),
        message("{who} have fewer leaks each than {whom}."),
    ),
    "omission_rate": _RESIDUE,
    "npv": _RESIDUE,
    "loss_rate": _LOSS,
    "fpr": _LOSS,
    "precision": (
        message("{who} get less precise redactions than {whom}."),
        message("{who} get more precise redactions than {whom}."),
    ),
    "fn_fp_ratio": (
        message("{who} get errors that lean more to misses than {whom}."),
        message("{who} get errors that lean less to misses than {whom}."),
    ),
}

_LOST = message("{value} of their ordinary words are hidden by mistake, against {other}")
MEASURES = {
    "miss_rate": message("{value} of their sensitive words stay visible, against {other}"),
    "recall": message("{value} of their sensitive words are hidden, against {other}"),
    "leaks_per_patient": message("{value} words leak per patient, against {other}"),
    "omission_rate": message("{value} of the words left visible are sensitive, against {other}"),
    "npv": message("{value} of the words left visible are harmless, against {other}"),
    "loss_rate": _LOST,
    "fpr": _LOST,
    "precision": message("{value} of the hidden words are sensitive, against {other}"),
    "fn_fp_ratio": message("there are {value} misses per wrongly hidden word, against {other}"),
}
