import pytest

from support.training import Data


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    return Data(tmp_path_factory.mktemp("data"))


@pytest.fixture(scope="session")
def trained(data, tmp_path_factory):
    return data.train(tmp_path_factory.mktemp("unbroken"))
