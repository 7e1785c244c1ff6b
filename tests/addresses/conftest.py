import pytest

from tests.addresses.weeks import Weeks


@pytest.fixture
def weeks(tmp_path):
    return Weeks(tmp_path)
