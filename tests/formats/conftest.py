import pytest

from tests.support.exports import save_files


@pytest.fixture
def file(tmp_path):
    return lambda name, content: save_files(tmp_path, {name: content}) / name
