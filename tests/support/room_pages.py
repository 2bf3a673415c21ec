"""Reading and driving the war room's pages in a browser."""

from playwright.sync_api import expect

from tests.support.browser import WIDTHS, layout_faults

PATIENCE = 180_000  # milliseconds, for a cold cache on a slow machine
expect.set_options(timeout=PATIENCE)


def shows(page, selector, text):
    expect(page.locator(f"body:not(.stale) {selector}").first).to_contain_text(text)


def settled(page, widths=WIDTHS):
    expect(page.locator(".waiting, .stale")).to_have_count(0)
    assert page.locator("main .fault").all_inner_texts() == []
    for width in widths:
        assert layout_faults(page, width) == []


def go(page, tab):
    with page.expect_navigation():
        page.get_by_role("navigation").get_by_text(tab).click()


def fill(page, **fields):
    for name, text in fields.items():
        page.locator(f"dialog [name={name}]:enabled").fill(text)
    page.click("dialog .primary")


def names(page, section="#free"):
    return page.locator(f"{section} tbody tr:visible td.name a").all_inner_texts()
