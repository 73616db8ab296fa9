"""The support desk's chat and sign-in."""

from desk import Desk, link_in
from playwright.sync_api import Page, expect
from shop import review
from test_page import sign_in


def test_a_newcomer_sees_a_refund_asked_for_approved_and_paid(desk: Desk, page: Page) -> None:
    sign_in(page, f"{desk.url}/chat")
    log = page.get_by_role("log")
    # A post that fails loses neither the message nor, further down, the buttons.
    page.route("**/api/chat", lambda route: route.abort(), times=1)
    page.get_by_role("button", name="Send").click()
    expect(log).to_have_text("The desk did not answer. Try again.")
    page.get_by_role("button", name="Send").click()
    expect(log.get_by_role("heading")).to_have_text("Refund 500 cents on order-1")
    review(page, "chat")
    assert desk.refunds_paid() == []
    page.route("**/api/chat", lambda route: route.abort(), times=1)
    page.get_by_role("button", name="Approve").press("Enter")
    expect(log).to_contain_text("The desk did not answer.")
    page.get_by_role("button", name="Approve").click()
    expect(log).to_contain_text("Your refund has been paid.")
    assert desk.refunds_paid() == [500]

    # The inbox runs a chat's write itself, and the chat learns of it on coming back.
    page.get_by_label("Message").fill("<b>Refund</b> 700 on order-1")
    page.keyboard.press("Enter")
    with page.expect_popup() as opened:
        page.get_by_role("link", name="Open in the inbox").press("Enter")
    opened.value.get_by_role("button", name="Approve").press("Enter")
    expect(opened.value.locator("#state")).to_have_text("succeeded")
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(log.get_by_text("Your refund has been paid.")).to_have_count(2)
    assert desk.refunds_paid() == [500, 700]
    assert page.locator("b").count() == 0


def test_sign_in_keeps_the_name_and_leads_only_to_this_site(desk: Desk, page: Page) -> None:
    sign_in(page, desk.url, password="wrong")
    expect(page.get_by_label("Name")).to_have_value("maria")
    expect(page.get_by_label("Password")).to_be_focused()

    link = link_in(desk.refund())
    for query, destination in (
        (f"proposal={link.split('/')[-1]}", link),
        ("next=//localhost/x", f"{desk.url}/"),
        ("next=/%5Clocalhost/x", f"{desk.url}/"),
    ):
        sign_in(page, f"{desk.url}/sign-in?{query}")
        assert page.url == destination

    sign_in(page, f"{desk.url}/sign-in", "rival")
    assert page.request.post(f"{desk.url}/api/chat", data={}).status == 401
    assert page.request.post(f"{desk.url}/sign-out", form={"form_token": "a guess"}).status == 403
