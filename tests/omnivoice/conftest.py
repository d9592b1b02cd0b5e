import shutil

import pytest

from tests.omnivoice.support import Host
from tests.twins import omni


@pytest.fixture(scope="session")
def omni_twins(tmp_path_factory):
    folder = tmp_path_factory.mktemp("omni-twins")
    omni.fill(folder)
    return folder


@pytest.fixture
def host(omni_twins, tmp_path):
    return Host(shutil.copytree(omni_twins, tmp_path / "data"))
