import json

import pytest

from bidbench.authoring.drafting.openapi import draft_api


@pytest.fixture
def draft(tmp_path):
    def drafted(paths, **schemas):
        document = {"openapi": "3.1.0", "paths": paths, "components": {"schemas": schemas}}
        (tmp_path / "api").write_text(paths if isinstance(paths, str) else json.dumps(document))
        return draft_api(tmp_path / "api")

    return drafted
