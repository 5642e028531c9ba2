"""Signs in with the official Python client, knowing only the MCP address, and adds a task.

It prints the address that a person should open, and then the tool's reply.
"""

import asyncio
import sys

import httpx2
from mcp import Client
from mcp.client.oauth import BrowserAuth
from mcp.client.streamable_http import streamable_http_client


async def show(url: str) -> None:
    print(url, flush=True)


async def add_task(url: str) -> None:
    auth = BrowserAuth("Python client", open_url=show)
    async with (
        httpx2.AsyncClient(auth=auth, trust_env=False) as http,
        Client(streamable_http_client(url, http_client=http), mode="legacy") as client,
    ):
        result = await client.call_tool("add", {"title": "From Python"})
        print(*(block.text for block in result.content if block.type == "text"))


if __name__ == "__main__":
    asyncio.run(add_task(sys.argv[1]))
