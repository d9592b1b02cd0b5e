import shutil

import pytest

from tests.indic_mio.support import BACKENDS, provided
from tests.twins import mio


@pytest.fixture(scope="session")
def mio_dir(tmp_path_factory):
    """Tiny twins with the int8 graphs and the built-in speakers made. Tests only add graphs to it."""
    folder = tmp_path_factory.mktemp("mio")
    mio.fill(folder)
    provided(folder)
    return folder


@pytest.fixture
def own_dir(mio_dir, tmp_path):
    return shutil.copytree(mio_dir, tmp_path / "data")


@pytest.fixture(scope="session")
def engines(mio_dir):
    return {backend: provided(mio_dir, mio_backend=backend).load() for backend in BACKENDS}


@pytest.fixture(params=BACKENDS)
def engine(request, engines):
    return engines[request.param]
