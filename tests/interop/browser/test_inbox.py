"""The mounted inbox. Scripts are off, except where axe-core runs."""

import os
from pathlib import Path

import pytest
from playwright.sync_api import Page, expect
from shop import LAPTOP, PHONE, Shop, review


def press(page: Page, name: str) -> None:
    button = page.get_by_role("button", name=name, exact=True)
    button.focus()
    with page.expect_navigation():
        page.keyboard.press("Enter")


@pytest.mark.parametrize("width", [LAPTOP, PHONE])
def test_a_refund_is_found_amended_approved_and_paid(shop: Shop, width: int) -> None:
    for number in range(3):
        shop.refund(f"order-{number}", 5000)
    log = Path(os.environ["SHOP_LOG"])
    logged = len(log.read_text().splitlines())

    page = shop.open(shop.inbox, width)
    page.get_by_role("searchbox").fill("order-2")
    press(page, "Search")
    page.get_by_role("link", name="Refund $50.00").click()
    page.get_by_role("link", name="Change the arguments").click()
    page.get_by_label("cents").fill("3000")
    press(page, "Review the change")
    expect(page.get_by_role("heading", level=1)).to_have_text("Refund $30.00 on order-2")
    assert shop.paid() == []

    page.get_by_label("Reason").fill("Agreed on\nthe phone")
    press(page, "Approve")
    expect(page.locator(".result")).to_contain_text("18446744073709551615")
    assert "Agreed on\nthe phone" in page.locator("tbody").inner_text()
    assert shop.paid() == ["order-2 3000"]

    page.get_by_role("link", name="← Inbox").click()
    expect(page.get_by_role("searchbox")).to_have_value("order-2")
    assert len({line.split()[0] for line in log.read_text().splitlines()[logged:]}) == 2


def test_a_double_click_on_a_row_opens_it_and_approves_nothing(shop: Shop) -> None:
    asked = [shop.refund(f"order-{number}", 5000) for number in range(5)]
    page = shop.open(shop.link(asked[0]), scripts=True)
    approve = page.get_by_role("button", name="Approve", exact=True)
    box = approve.bounding_box()
    assert box
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    # Animations stand still, so that a slow machine cannot make this pass or fail.
    devtools = page.context.new_cdp_session(page)
    devtools.send("Animation.enable")
    devtools.send("Animation.setPlaybackRate", {"playbackRate": 0})
    page.goto(shop.inbox)

    # The first click loads Approve under the pointer, before the second one comes.
    with page.expect_navigation():
        page.mouse.click(x, y)
    assert approve.bounding_box() == box
    page.evaluate("() => { onsubmit = () => { document.title = 'submitted'; }; }")
    page.evaluate("document.getAnimations()[0].currentTime = 900")
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.mouse.dblclick(x, y)
    assert page.title() == "Waiting: refund · Acme approvals"

    page.evaluate("document.getAnimations()[0].currentTime = 1001")
    page.mouse.dblclick(x, y)
    expect(page.locator(".result")).to_be_visible()
    assert len(shop.paid()) == 1


def test_enter_in_a_field_decides_nothing(shop: Shop) -> None:
    page = shop.open(shop.link(shop.refund("order-1", 5000)))
    page.get_by_text("Also allow the next ones").press("Enter")
    page.get_by_label("How many").fill("2")
    page.keyboard.press("Enter")
    page.get_by_label("Reason").press("Enter")
    expect(page.locator("#state")).to_have_text("pending")
    press(page, "Approve and grant")
    assert shop.refund("order-1", 2500)["code"] == "ok"
    assert shop.paid() == ["order-1 5000", "order-1 2500"]


def test_a_note_survives_signing_in_again_and_a_lost_race_and_a_reload_only_reads(shop: Shop) -> None:
    asked = shop.refund("order-1", 5000)
    page = shop.open(shop.link(asked))
    # Nearly the longest that a cookie carries, which the proxy must pass.
    note = "A long note, this. " * 52
    page.get_by_label("Reason").fill(note)
    page.context.clear_cookies()
    press(page, "Approve")
    page.get_by_role("link", name="Sign in and go back").click()
    page.get_by_label("Name").fill("maria")
    page.get_by_label("Tenant").fill(shop.tenant)
    press(page, "Sign in")
    expect(page.get_by_label("Reason")).to_have_value(note)

    shop.decide(asked, "deny", note="Not ours")
    press(page, "Approve")
    expect(page.get_by_role("alert")).to_contain_text("It was denied by omar")
    expect(page.get_by_role("alert")).to_contain_text(note)
    reloaded = page.reload()
    assert reloaded and reloaded.request.method == "GET"
    assert shop.paid() == []


def test_every_kind_of_page_is_accessible_and_fits(shop: Shop) -> None:
    small = shop.refund("order-1042", 1250, "grace")
    assert small["code"] == "ok"
    denied = shop.refund("order-1042", 64000, "grace")
    shop.decide(denied, "deny", note="The parcel was signed for.")
    large = shop.refund("order-1042", 62000, "grace", after="read_ticket")
    shop.decide(large, "approve", note="The courier admits the damage.")
    plain = shop.refund("order-1057", 8900, "linus")
    frozen = shop.refund("order-1061", 15000, "margaret")
    (shop.world / "order-1061.frozen").touch()
    (shop.world / "order-1063.flaky").touch()
    uncertain = shop.refund("order-1063", 4200)
    shop.decide(uncertain, "approve")
    done = shop.refund("order-1070", 2999, "alan")
    note = "Recall of the blue kettle.\nSee https://recalls.example/" + "x" * 90
    shop.decide(done, "grant", uses=5, minutes=480, note=note)
    text = "<img src=x onerror=alert(1)> \u202egnp.exe " + "w" * 200
    message = shop.ask("send_message", "edsger", to="bo@shop.example", text=text, copies=[1, 2])

    page = shop.open(shop.inbox, scripts=True)
    for name, url in {
        "list": shop.inbox,
        "all": f"{shop.inbox}/?tab=all&from=2020-01-01",
        "plain": shop.link(plain),
        "two-people": shop.link(large),
        "refused": shop.link(frozen),
        "amend": f"{shop.link(message)}/amend",
        "uncertain": shop.link(uncertain),
        "done": shop.link(done),
        "denied": shop.link(denied),
        "grants": f"{shop.inbox}/grants",
        "problem": f"{shop.inbox}/?tab=nope",
    }.items():
        page.goto(url)
        assert page.locator("img, script").count() == 0
        review(page, name)
    page.goto(shop.link(plain))
    page.get_by_text("Also allow the next ones").press("Enter")
    review(page, "grant")
