from contextlib import contextmanager

import pytest

from tests.support.browser import watched
from tests.support.room_pages import PATIENCE


@pytest.fixture
def tabs(browser):
    """Opens tabs, none of which may log an error or ask another server for anything."""

    @contextmanager
    def open_tabs(url, count=1, expected_fault=None):
        with browser.new_context() as context:
            context.set_default_timeout(PATIENCE)
            pages, faults, requests = zip(*(watched(context) for _ in range(count)), strict=True)
            for page in pages:
                page.goto(url)
            yield pages if count > 1 else pages[0]
            assert [f for some in faults for f in some if not (expected_fault and expected_fault in f)] == []
            assert [asked for some in requests for asked in some if not asked.startswith(url)] == []

    return open_tabs
