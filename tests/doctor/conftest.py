from tests.prepared.conftest import pytest_pyfunc_call  # noqa: F401
