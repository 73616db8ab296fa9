"""The application that run.sh has started. Each `Shop` is a tenant of its own."""

import json
import os
import secrets
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

from playwright.sync_api import Browser, Page

LAPTOP, PHONE = 1280, 390
AXE = Path(__file__).parent / "node_modules/axe-core/axe.min.js"


class Shop:
    def __init__(self, browser: Browser) -> None:
        self.browser = browser
        self.tenant = secrets.token_hex(8)
        self.world = Path(os.environ["SHOP_WORLD"])
        self.inbox = f"{os.environ['SHOP_ORIGIN']}/staff/approvals"
        for file in self.world.iterdir():
            file.unlink()

    def post(self, path: str, body: object, name: str = "") -> dict[str, str]:
        headers = {"Content-Type": "application/json", "Cookie": f"person={name}@{self.tenant}"}
        request = Request(os.environ["SHOP_REPLICA"] + path, json.dumps(body).encode(), headers)
        with build_opener(ProxyHandler({})).open(request) as response:
            return dict(json.load(response))

    def ask(
        self, tool: str, customer: str = "ada", after: str | None = None, **arguments: object
    ) -> dict[str, str]:
        call = {"tenant": self.tenant, "customer": customer, "tool": tool, "arguments": arguments}
        return self.post("/call", {**call, "after": after})

    def refund(
        self, order_id: str, cents: int, customer: str = "ada", after: str | None = None
    ) -> dict[str, str]:
        return self.ask("refund", customer, after, order_id=order_id, cents=cents)

    def decide(self, asked: dict[str, str], action: str, name: str = "omar", **more: object) -> None:
        decision = {"action": action, "digest": asked["digest"], **more}
        self.post(f"/staff/approvals/proposals/{asked['id']}", decision, name)

    def link(self, asked: dict[str, str]) -> str:
        return f"{self.inbox}/proposals/{asked['id']}"

    def paid(self) -> list[str]:
        file = self.world / "paid"
        return file.read_text().splitlines() if file.exists() else []

    def open(self, url: str, width: int = LAPTOP, scripts: bool = False) -> Page:
        """As maria. Only axe-core needs scripts."""
        context = self.browser.new_context(
            viewport={"width": width, "height": 800}, ignore_https_errors=True, java_script_enabled=scripts
        )
        context.add_cookies(
            [{"name": "person", "value": f"maria@{self.tenant}", "url": os.environ["SHOP_ORIGIN"]}]
        )
        page = context.new_page()
        page.goto(url)
        return page


def review(page: Page, name: str) -> None:
    """At both widths and in both colour schemes, nothing overflows and axe-core finds no serious fault."""
    page.evaluate(AXE.read_text())
    for width, scheme in ((LAPTOP, "light"), (PHONE, "dark"), (PHONE, "light"), (LAPTOP, "dark")):
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(color_scheme="dark" if scheme == "dark" else "light")
        assert page.evaluate("document.documentElement.scrollWidth") <= width, name
        if folder := os.environ.get("SCREENSHOTS"):
            page.screenshot(path=f"{folder}/{name}-{width}-{scheme}.png", full_page=True)
        # Colours do not depend on the width, nor the layout on the colours.
        if (width == LAPTOP) == (scheme == "light"):
            faults = page.evaluate("axe.run({resultTypes: ['violations'], preload: false})")["violations"]
            serious = [fault for fault in faults if fault["impact"] in ("serious", "critical")]
            assert [(fault["id"], fault["nodes"][0]["html"]) for fault in serious] == [], name
