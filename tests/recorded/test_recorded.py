import json
from importlib.metadata import version

import pytest

from tests.recorded import outputs

RECORDED = json.loads(outputs.RECORD.read_text())
FROM_FAKERS_LISTS = (outputs.augmentation, outputs.rebalancing)


@pytest.mark.parametrize("case", outputs.CASES, ids=lambda case: case.__name__)
def test_the_output_is_as_recorded(case):
    if case in FROM_FAKERS_LISTS and version("faker") != RECORDED["faker"]:
        pytest.skip(f"recorded with the word lists of Faker {RECORDED['faker']}")
    assert outputs.digests(case) == RECORDED[case.__name__]


def test_builtin_gives_the_recorded_probabilities():
    assert outputs.builtin_probabilities() == pytest.approx(RECORDED["builtin"], rel=5e-3, abs=1e-6)
