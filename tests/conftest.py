import asyncio
import inspect
import os
import shutil
from pathlib import Path

import pytest
from filelock import FileLock

import wyoming_indic_tts  # noqa: F401  (turns telemetry off, for the judges' processes too)
from tests import twins
from tests.support.paths import SHARED
from tests.support.scripted_engine import MEMORY_SWITCHES


def pytest_ignore_collect(collection_path, config):
    """The heavy suites import packages that only `script/test --all` installs."""
    wanted = config.getoption("markexpr")
    if collection_path == Path(__file__).parent / "heavy" and ("not heavy" in wanted or wanted == "weights"):
        return True
    return None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        for kind in ("heavy", "weights"):
            if Path(__file__).parent / kind in item.path.parents:
                item.add_marker(kind)


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    if not inspect.iscoroutinefunction(pyfuncitem.obj):
        return None
    names = inspect.signature(pyfuncitem.obj).parameters
    asyncio.run(pyfuncitem.obj(**{name: pyfuncitem.funcargs[name] for name in names}))
    return True


@pytest.fixture(autouse=True)
def usual_umask():
    """A command that is run in this process makes the mask private."""
    os.umask(0o022)


@pytest.fixture(autouse=True)
def usual_memory():
    """An earlier test in this process may have left its switch on."""
    MEMORY_SWITCHES.clear()


@pytest.fixture(scope="session")
def shared():
    """The folder of outside test data."""
    if not SHARED.is_dir():
        pytest.skip("the outside test data is not beside this checkout")
    return SHARED


@pytest.fixture(scope="session")
def run_dir(tmp_path_factory, worker_id):
    """A scratch folder that all the processes of one test run share."""
    base = tmp_path_factory.getbasetemp()
    return base if worker_id == "master" else base.parent


@pytest.fixture(scope="session")
def tiny_twins(run_dir):
    """A data folder with tiny twins of every model, as if just downloaded. Tests only read it."""
    folder = run_dir / "tiny-twins"
    with FileLock(run_dir / "tiny-twins.lock"):
        if not folder.exists():
            twins.fill(run_dir / "tiny-twins.partial")
            (run_dir / "tiny-twins.partial").rename(folder)
    return folder


@pytest.fixture
def twins_dir(tiny_twins, tmp_path):
    """A test's own copy of `tiny_twins`."""
    return Path(shutil.copytree(tiny_twins, tmp_path / "data"))
