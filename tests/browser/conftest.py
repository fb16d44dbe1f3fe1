import os

import pytest

from tools.lab import chromium, headless_browser


@pytest.fixture(scope="module")
def browser():
    if chromium() is None:
        stop = pytest.fail if os.environ.get("BANDITLAB_REQUIRE_TOOLS") == "1" else pytest.skip
        stop("the browser tests need Chromium on the PATH")
    with headless_browser() as running:
        yield running
