import pytest
from exam_hall import Hall


@pytest.fixture(scope="session")
def printed_hall(tmp_path_factory):
    return Hall(tmp_path_factory.mktemp("hall"))


@pytest.fixture
def hall(printed_hall, tmp_path):
    return printed_hall.copy(tmp_path)
