import os

import pytest
from playwright.sync_api import sync_playwright

from tools.lab import chromium

from .reader import Reader


@pytest.fixture(scope="module", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="module")
def browser():
    if chromium() is None:
        stop = pytest.fail if os.environ.get("BANDITLAB_REQUIRE_TOOLS") == "1" else pytest.skip
        stop("the browser tests need Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium())


@pytest.fixture
def reader(browser):
    with Reader(browser) as reader:
        yield reader
    assert reader.faults == []
