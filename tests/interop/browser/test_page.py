import os
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from desk import BEARER, PASSWORDS, Desk, link_in, text_of
from playwright.sync_api import Page, expect


def sign_in(page: Page, url: str, name: str = "maria", password: str | None = None) -> None:
    """By keyboard alone."""
    page.goto(url)
    expect(page.get_by_label("Name")).to_be_focused()
    page.keyboard.type(name)
    page.keyboard.press("Tab")
    page.keyboard.type(password or PASSWORDS[name])
    with page.expect_navigation():
        page.keyboard.press("Enter")


def approval_form(page: Page) -> dict[str, str | float | bool]:
    hidden = {name: page.locator(f"main [name={name}]").input_value() for name in ("form_token", "digest")}
    return {**hidden, "action": "approve"}


def assert_still_pending(desk: Desk, link: str) -> None:
    assert link_in(desk.refund()) == link
    assert desk.refunds_paid() == []


def screenshot(page: Page, name: str) -> None:
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=f"{folder}/{name}.png", full_page=True)


@contextmanager
def other_site(html: str) -> Iterator[str]:
    """Another origin on the same host, so that the browser does send the approver's cookie."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(html.encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def test_a_refund_is_approved_with_a_double_click_and_happens_once(desk: Desk, page: Page) -> None:
    link = link_in(desk.refund())
    sign_in(page, desk.url)
    screenshot(page, "inbox")
    page.get_by_role("link", name="Refund 500 cents on order-1").click()
    for shown in ("user-a", "amount_cents", "Time left"):
        expect(page.locator("main")).to_contain_text(shown)
    screenshot(page, "approval-page")
    assert_still_pending(desk, link)

    form = approval_form(page)
    page.get_by_role("button", name="Approve").dblclick()
    expect(page.locator("#state")).to_have_text("approved")
    # A browser may merge two quick clicks, so the post is also sent again, before the run and after it.
    assert page.request.post(link, form=form).ok
    assert not desk.refund().is_error
    assert page.request.post(link, form=form).ok
    assert link_in(desk.refund()) != link
    assert desk.refunds_paid() == [500]

    page.reload()
    states = page.locator("tbody td:nth-child(2)")
    expect(states).to_have_text(["pending", "approved", "running", "succeeded"])


def test_a_denial_by_keyboard_reaches_the_model(desk: Desk, page: Page) -> None:
    sign_in(page, link_in(desk.refund()))
    reason = page.get_by_label("Reason")
    for _ in range(4):
        page.keyboard.press("Tab")
    expect(reason).to_be_focused()
    page.keyboard.type("Outside the return period.")
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#state")).to_have_text("denied")
    assert "Outside the return period." in text_of(desk.refund())
    assert desk.refunds_paid() == []


def test_markup_and_bidirectional_characters_show_as_text_on_a_phone(desk: Desk, page: Page) -> None:
    message = "<img src=x onerror=alert(1)><b>bold</b> \u202egnp.exe " + "w" * 300
    page.set_viewport_size({"width": 360, "height": 740})
    sign_in(page, link_in(desk.call("open_ticket", topic="billing", order_ids=[], message=message)))
    expect(page.locator(".arguments")).to_contain_text(message.replace("\u202e", "\\u202e"))
    assert page.locator("img, b").count() == 0
    assert "\u202e" not in page.content()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    screenshot(page, "phone")


def test_an_uncertain_refund_is_reconciled(desk: Desk, page: Page) -> None:
    sign_in(page, link_in(desk.refund()))
    page.get_by_role("button", name="Approve").click()
    expect(page.locator("#state")).to_have_text("approved")
    desk.sql("create trigger outage before insert on refunds begin select raise(fail, 'down'); end")
    assert desk.refund().is_error
    assert "/proposals/" not in text_of(desk.refund(499))

    page.goto(desk.url)
    page.get_by_role("link", name="may or may not have happened").click()
    page.get_by_role("link", name="Refund 500 cents").click()
    screenshot(page, "uncertain")
    page.get_by_label("How you know").fill("The bank has no such refund.")
    page.get_by_role("button", name="It did not happen").click()
    expect(page.locator("#state")).to_have_text("not_applied")
    expect(page.locator("tbody")).to_contain_text("The bank has no such refund.")
    link_in(desk.refund(499))


def test_only_the_digest_that_was_shown_is_approved(desk: Desk, page: Page) -> None:
    link = link_in(desk.refund())
    sign_in(page, link_in(desk.refund(1)))
    assert page.request.post(link, form=approval_form(page)).status == 409
    assert_still_pending(desk, link)


def test_a_signed_out_request_is_refused(desk: Desk, page: Page) -> None:
    link = link_in(desk.refund())
    sign_in(page, link)
    form, cookie = approval_form(page), page.context.cookies()[0]
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("heading")).to_have_text("Sign in to approve")

    for headers in ({}, {"Authorization": f"Bearer {BEARER}"}, {"Cookie": f"approver={cookie['value']}"}):
        assert page.request.post(link, form=form, headers=headers).status == 403
        assert "order-1" not in page.request.get(link, headers=headers).text()
    for name in ("user-a", "maria"):
        sign_in(page, link, name, BEARER)
        expect(page.get_by_role("alert")).to_be_visible()
    for headers in ({}, {"Authorization": f"Bearer {PASSWORDS['maria']}"}):
        assert page.request.post(f"{desk.url}/mcp", data={}, headers=headers).status == 401
    assert_still_pending(desk, link)


def test_another_site_can_neither_post_nor_frame(desk: Desk, page: Page) -> None:
    link = link_in(desk.refund())
    sign_in(page, link)
    form = approval_form(page)
    assert page.request.post(link, form={**form, "form_token": "a guess"}).status == 403
    assert page.request.get(link, headers={"Host": "rebound.example"}).status == 403

    # Even with the right token, which a real attacker would not have.
    inputs = "".join(f'<input name="{name}" value="{value}">' for name, value in form.items())
    html = f'<iframe src="{link}"></iframe><form method="post" action="{link}">{inputs}<button>Go</button>'
    with other_site(html) as url:
        page.goto(url)
        assert "order-1" not in page.frames[1].content()
        with page.expect_response(lambda response: response.request.method == "POST") as posted:
            page.get_by_role("button", name="Go").click()
        assert posted.value.status == 403
    assert_still_pending(desk, link)


def test_another_tenants_approver_sees_and_decides_nothing(desk: Desk, page: Page) -> None:
    link = link_in(desk.refund())
    sign_in(page, link)
    form = approval_form(page)
    page.context.clear_cookies()

    sign_in(page, link, "rival")
    expect(page.get_by_role("heading")).to_have_text("Not Found")
    page.goto(f"{desk.url}/?tab=all")
    expect(page.locator("main")).to_contain_text("Nothing here")
    form["form_token"] = page.locator("[name=form_token]").input_value()
    assert page.request.post(link, form=form).status == 404
    assert_still_pending(desk, link)
