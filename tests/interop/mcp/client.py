"""The official Python client, in both eras. It checks each result against the listed output schema itself."""

import asyncio
import itertools
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Literal

import httpx2
from mcp import Client, MCPError, StdioServerParameters
from mcp.types import CallToolResult, ElicitRequestParams, ElicitResult

Mode = Literal["legacy", "auto"]
REVISIONS: dict[Mode, str] = {"legacy": "2025-11-25", "auto": "2026-07-28"}
CALLS = json.loads(Path(__file__).with_name("calls.json").read_text(encoding="utf-8"))
REFUND = {"order_id": "order-1", "amount_cents": 500}

# The HTTP servers outlive a client, so no two payments are alike.
amounts = itertools.count(1000)


class User:
    """Answers forms, and remembers what they showed."""

    def __init__(self) -> None:
        self.agrees = True
        self.shown: list[str] = []

    async def __call__(self, context: object, params: ElicitRequestParams) -> ElicitResult:
        self.shown.append(params.message)
        if self.agrees:
            return ElicitResult(action="accept", content={"approve": True})
        return ElicitResult(action="decline")


def tapped(*command: str, folder: str | None = None) -> StdioServerParameters:
    arguments = [os.environ["TAP"], os.environ["TRANSCRIPTS"], *command]
    return StdioServerParameters(command=sys.executable, args=arguments, cwd=folder)


def meta(result: CallToolResult, key: str) -> str:
    return str((result.meta or {})[f"contract-runtime/{key}"])


def code(result: CallToolResult) -> str:
    return meta(result, "code") if result.is_error else "ok"


async def times_paid(client: Client, cents: int) -> int:
    paid = (await client.call_tool("payments")).structured_content
    return list(paid["result"] if isinstance(paid, dict) else paid).count(cents)


async def reads_and_errors(client: Client, mode: Mode) -> None:
    assert client.protocol_version == REVISIONS[mode]
    tools = (await client.list_tools()).tools
    writes = [tool.name for tool in tools if not (tool.annotations and tool.annotations.read_only_hint)]
    assert writes == ["pay", "pay_slowly", "test_streaming_elicitation"], writes

    for call in CALLS:
        result = await client.call_tool(call["tool"], call["arguments"])
        expected = call.get("value")
        if "bare" in call:
            expected = {"result": call["bare"]} if mode == "legacy" else call["bare"]
        assert (code(result), result.structured_content) == (call["code"], expected), result
    try:
        await client.call_tool("no_such_tool")
    except MCPError as error:
        assert error.code == -32602
    else:
        raise AssertionError("an unknown tool was no protocol error")

    reports: list[float] = []

    async def on_progress(progress: float, total: float | None, message: str | None) -> None:
        reports.append(progress)

    await client.call_tool("test_tool_with_progress", progress_callback=on_progress)
    assert reports == [0, 50, 100], reports


async def forms(client: Client, user: User) -> None:
    for user.agrees, expected in ((True, ("ok", 1)), (False, ("approval_denied", 0))):
        cents = next(amounts)
        result = await client.call_tool("pay", {"to": "bob", "cents": cents})
        assert user.shown.pop().startswith(f"Pay {cents} cents to bob\n")
        assert (code(result), await times_paid(client, cents)) == expected, result


async def fixture(mode: Mode) -> None:
    for server in (tapped(os.environ["FIXTURE"], "--form"), os.environ["FORM_URL"] + "/mcp"):
        user = User()
        async with Client(server, mode=mode, elicitation_callback=user) as client:
            await reads_and_errors(client, mode)
            await forms(client, user)


async def approval_over_http(mode: Mode) -> None:
    url, cents = os.environ["PLAIN_URL"], next(amounts)
    payment = {"to": "bob", "cents": cents}
    async with Client(url + "/mcp", mode=mode) as client, httpx2.AsyncClient(trust_env=False) as manager:
        waiting = await client.call_tool("pay", payment)
        (await manager.post(f"{url}/approve/{meta(waiting, 'proposal')}")).raise_for_status()
        codes = [code(await client.call_tool("pay", payment)) for _ in range(2)]
        assert (codes, await times_paid(client, cents)) == (["ok", "approval_required"], 1)


async def support_desk(mode: Mode, approve: str) -> None:
    desk, user = os.environ["DESK"], User()
    with tempfile.TemporaryDirectory() as folder:
        server = tapped(desk, "mcp", "--user", "user-a", "--approve", approve, folder=folder)
        async with Client(server, mode=mode, elicitation_callback=user) as client:
            result = await client.call_tool("refund_order", REFUND)
            if approve == "staff":
                assert (code(result), user.shown) == ("approval_required", [])
                command = [desk, "approvals", "approve", meta(result, "proposal")]
                await asyncio.to_thread(subprocess.check_output, command, cwd=folder)
                result = await client.call_tool("refund_order", REFUND)
            assert code(result) == "ok", result
            order = await client.call_tool("get_order_status", {"order_id": "order-1"})
            assert order.structured_content["refundable_cents"] == 11_500
            assert code(await client.call_tool("list_orders", {"status": None})) == "ok"
            assert (
                code(await client.call_tool("get_order_status", {"order_id": "order-2"})) == "not_authorized"
            )


async def main() -> None:
    for mode, revision in REVISIONS.items():
        await fixture(mode)
        await approval_over_http(mode)
        await support_desk(mode, "staff")
        await support_desk(mode, "form")
        print(f"ok Python client, {revision}")


if __name__ == "__main__":
    asyncio.run(main())
