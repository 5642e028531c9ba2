"""Works through one task with the official Python client, and prints what it saw as JSON."""

import asyncio
import json
import os
import re
import sys
from typing import Literal

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client


async def work(url: str, token: str, mode: Literal["auto", "legacy"]) -> dict[str, object]:
    headers = {"Authorization": f"Bearer {token}"}
    async with (
        httpx2.AsyncClient(headers=headers, trust_env=False) as http,
        Client(streamable_http_client(url, http_client=http), mode=mode) as client,
    ):

        async def call(tool: str, **arguments: str) -> str:
            result = await client.call_tool(tool, arguments)
            text = "\n".join(block.text for block in result.content if block.type == "text")
            assert result.is_error == text.startswith("Refused:"), text
            return text

        key = re.split("[@ ]", await call("add", title=f"Python, {mode}"))[0]
        return {
            "revision": client.protocol_version,
            "tools": len((await client.list_tools()).tools),
            "claimed": await call("claim", key=key),
            "refused": await call("tick", id=key),
            "ticked": await call("tick", key=key),
        }


if __name__ == "__main__":
    mode: Literal["auto", "legacy"] = "legacy" if sys.argv[2] == "legacy" else "auto"
    print(json.dumps(asyncio.run(work(sys.argv[1], os.environ["CREWLIST_TOKEN"], mode))))
