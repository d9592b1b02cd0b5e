from tests.models.conftest import hub  # noqa: F401
