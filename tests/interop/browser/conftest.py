import json
import os
import shutil
import signal
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest
from desk import ACCOUNTS, Desk
from playwright.sync_api import Browser, Page, expect, sync_playwright
from shop import Shop


@pytest.fixture
def desk(tmp_path: Path) -> Iterator[Desk]:
    (tmp_path / "support-desk-accounts.json").write_text(json.dumps(ACCOUNTS))
    command = [os.environ["SUPPORT_DESK"], "serve", "--port", "0"]
    with subprocess.Popen(command, cwd=tmp_path, env={}, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield Desk(server.stdout.readline().split()[-1].rstrip("/"), tmp_path)
            server.send_signal(signal.SIGINT)
            assert server.wait(60) == 0
        finally:
            server.kill()


@pytest.fixture(scope="session")
def browser() -> Iterator[Browser]:
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium") or "chromium",
            args=["--host-resolver-rules=MAP shop.test 127.0.0.1", "--no-proxy-server"],
        )


@pytest.fixture
def page(browser: Browser, desk: Desk) -> Iterator[Page]:
    with browser.new_context(viewport={"width": 900, "height": 760}) as context:
        yield context.new_page()


@pytest.fixture
def shop(browser: Browser) -> Iterator[Shop]:
    shop = Shop(browser)
    yield shop
    for context in browser.contexts:
        context.close()
