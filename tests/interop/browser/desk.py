"""A running `support-desk serve`, with an MCP client for it."""

import asyncio
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import CallToolResult, TextContent

BEARER = "the-bearer-token-of-user-a"
PASSWORDS = {"maria": "the-password-of-maria", "rival": "the-password-of-a-rival"}
ACCOUNTS = {
    "clients": [{"user": "user-a", "bearer": BEARER}],
    "approvers": [
        {"name": "maria", "tenant": "acme", "password": PASSWORDS["maria"]},
        {"name": "rival", "tenant": "globex", "password": PASSWORDS["rival"]},
    ],
}


@dataclass
class Desk:
    url: str
    folder: Path

    def call(self, tool: str, **arguments: object) -> CallToolResult:
        async def call() -> CallToolResult:
            async with (
                httpx2.AsyncClient(headers={"Authorization": f"Bearer {BEARER}"}, trust_env=False) as http,
                Client(streamable_http_client(f"{self.url}/mcp", http_client=http)) as client,
            ):
                return await client.call_tool(tool, arguments)

        # Playwright already runs an event loop on this thread.
        with ThreadPoolExecutor() as pool:
            return pool.submit(asyncio.run, call()).result()

    def refund(self, cents: int = 500) -> CallToolResult:
        return self.call("refund_order", order_id="order-1", amount_cents=cents)

    def sql(self, statement: str) -> list[tuple[object, ...]]:
        with closing(sqlite3.connect(self.folder / "support-desk-shop.db", isolation_level=None)) as shop:
            return shop.execute(statement).fetchall()

    def refunds_paid(self) -> list[object]:
        return [row[0] for row in self.sql("select amount_cents from refunds where order_id = 'order-1'")]


def text_of(result: CallToolResult) -> str:
    return "\n".join(part.text for part in result.content if isinstance(part, TextContent))


def link_in(held: CallToolResult) -> str:
    assert held.is_error
    return next(word for word in text_of(held).split() if "/proposals/" in word)
