"""The words in and around an identifier."""

import pytest
from text_to_num import text2num

from deid_audit.core import folded
from deid_audit.identifiers import cased_like, kinship_words, number_in_words
from deid_audit.surrogates import own_list


def test_numbers_in_words_read_back():
    words = [number_in_words(each).replace("veintiún", "veintiuno") for each in range(100)]
    assert [text2num(each, "es") for each in words] == [*range(100)]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("SORIA", "DE LA CRUZ"),
        ("soria", "de la cruz"),
        ("Soria", "De la Cruz"),
        ("D.", "De la Cruz"),
    ],
)
def test_a_new_value_takes_the_case_of_the_old(old, new):
    assert cased_like(old, "de la Cruz") == new


def test_every_relative_that_augmentation_writes_is_a_kinship():
    assert set(folded(" ".join(own_list("people", "kin"))).split()) <= kinship_words()
