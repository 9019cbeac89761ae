from tests.report.conftest import own_cache  # noqa: F401
