"""Follows the guide from a host's configuration, and drives the gateway with the official Python client.

client.py FOLDER leaves FOLDER/gateway.json pinned, for the TypeScript client.
"""

import asyncio
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import Any, Literal

from mcp import Client, StdioServerParameters
from mcp.types import CallToolResult, ImageContent, TextContent

FOLDER = Path(sys.argv[1]).resolve()
FILES = FOLDER / "files"
CONFIG = FOLDER / "gateway.json"
GATEWAY = [os.environ["GATEWAY"], "--config", str(CONFIG)]
SLOW = "trigger-long-running-operation"
READS = {"read_text_file", "list_directory", "read_graph", "get-sum", "get-env", "get-tiny-image"}
READS |= {"get-structured-content", "get-resource-links"}


def gateway(*arguments: str) -> str:
    return subprocess.run([*GATEWAY, *arguments], check=True, stdout=subprocess.PIPE, text=True).stdout


def set_up() -> int:
    """Gives the number of tools."""
    FILES.mkdir()
    # The shell notes its id, and leaves a helper that ends neither with its input nor on SIGTERM.
    noted = "trap '' TERM; sleep 600 & echo $! > helper.pid; echo $$ > server.pid; exec mcp-server-everything"
    servers = {
        "files": {"command": "mcp-server-filesystem", "args": [str(FILES)]},
        "memory": {"command": "mcp-server-memory", "env": {"MEMORY_FILE_PATH": str(FOLDER / "memory.jsonl")}},
        "everything": {"command": "sh", "args": ["-c", noted], "env": {"GIVEN": "yes"}},
    }
    (FOLDER / "host.json").write_text(json.dumps({"mcpServers": servers}, indent=2), encoding="utf-8")
    gateway("init", "--from", str(FOLDER / "host.json"))

    config = json.loads(CONFIG.read_bytes())
    lists = [server["tools"] for server in config["mcpServers"].values()]
    for tools in lists:
        assert set(tools.values()) == {"write"}
        tools.update(dict.fromkeys(READS & tools.keys(), "read"))
    CONFIG.write_text(json.dumps(config, indent=2), encoding="utf-8")
    # This fails unless every tool of every server can be offered.
    gateway("pin", "--yes")
    return sum(map(len, lists))


def connect(mode: Literal["legacy", "auto"]) -> Client:
    # The shell notes the gateway's id.
    arguments = ["-c", 'echo $$ > gateway.pid; exec "$@"', "-", *GATEWAY, "mcp"]
    environment = {"PATH": os.environ["PATH"], "HOSTS_SECRET": "hunter2"}
    return Client(StdioServerParameters(command="sh", args=arguments, env=environment, cwd=FOLDER), mode=mode)


def code(result: CallToolResult) -> str:
    return str((result.meta or {})["contract-runtime/code"]) if result.is_error else "ok"


def text(result: CallToolResult) -> str:
    assert not result.is_error, result
    return "\n".join(block.text for block in result.content if isinstance(block, TextContent))


async def approved(client: Client, tool: str, arguments: dict[str, Any]) -> str:
    result = await client.call_tool(tool, arguments)
    assert code(result) == "approval_required", result
    proposal = str((result.meta or {})["contract-runtime/proposal"])
    gateway("approvals", "approve", proposal, "--yes")
    return proposal


def process(name: str) -> int:
    return int((FOLDER / f"{name}.pid").read_bytes())


def wait_until_gone(pid: int) -> None:
    for _ in range(300):
        state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, check=False).stdout
        if state.strip()[:1] in (b"", b"Z"):
            return
        time.sleep(0.1)
    raise AssertionError(f"process {pid} was left behind")


async def reads(client: Client) -> None:
    assert "5" in text(await client.call_tool("get-sum", {"a": 2, "b": 3}))
    assert code(await client.call_tool("get-sum", {"a": 2})) == "invalid_arguments"
    assert text(await client.call_tool("get-resource-links", {})).count("://") == 3
    assert any(isinstance(it, ImageContent) for it in (await client.call_tool("get-tiny-image")).content)
    weather = await client.call_tool("get-structured-content", {"location": "Chicago"})
    assert "temperature" in weather.structured_content
    variables = json.loads(text(await client.call_tool("get-env")))
    assert variables["GIVEN"] == "yes" and "HOSTS_SECRET" not in variables
    missing = await client.call_tool("read_text_file", {"path": str(FILES / "missing")})
    assert code(missing) == "tool_failed"


async def killed_in_mid_write(client: Client) -> None:
    arguments = {"duration": 60, "steps": 600}
    proposal, server, helper = await approved(client, SLOW, arguments), process("server"), process("helper")
    is_at_work = asyncio.Event()

    async def on_progress(*_: object, **__: object) -> None:
        is_at_work.set()

    call = asyncio.create_task(client.call_tool(SLOW, arguments, progress_callback=on_progress))
    await is_at_work.wait()
    os.kill(server, signal.SIGKILL)
    assert code(await call) == "uncertain"
    assert code(await client.call_tool(SLOW, arguments)) == "uncertain"
    assert json.loads(gateway("approvals", "show", proposal, "--json"))["state"] == "uncertain"
    assert "5" in text(await client.call_tool("get-sum", {"a": 2, "b": 3}))
    assert process("server") != server
    wait_until_gone(helper)


async def main() -> None:
    count, note = set_up(), FILES / "note.txt"
    note.write_text("one", encoding="utf-8")
    # Each run of this edit would add a word.
    edit = {"path": str(note), "edits": [{"oldText": "one", "newText": "one more"}]}
    async with connect("legacy") as client:
        assert len((await client.list_tools()).tools) == count
        await reads(client)
        await approved(client, "edit_file", edit)
        assert note.read_text(encoding="utf-8") == "one"
        os.kill(process("gateway"), signal.SIGKILL)
        wait_until_gone(process("helper"))

    async with connect("auto") as client:
        assert client.protocol_version == "2026-07-28"
        await reads(client)
        assert code(await client.call_tool("edit_file", edit)) == "ok"
        assert code(await client.call_tool("edit_file", edit)) == "approval_required"
        assert text(await client.call_tool("read_text_file", {"path": str(note)})) == "one more"
        await killed_in_mid_write(client)
    wait_until_gone(process("helper"))
    print(f"Python: {count} tools of three servers passed")


if __name__ == "__main__":
    asyncio.run(asyncio.wait_for(main(), 600))
