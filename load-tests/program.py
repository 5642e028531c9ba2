#!/usr/bin/env python3
"""Times a hook with nothing to report against `git --version`, and weighs the bridge.

Usage: CREWLIST_URL=… CREWLIST_TOKEN=… load-tests/program.py target/release/crewlist org/project
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROUNDS = 300
CALLS = 200


def milliseconds(command: list[str], text: str) -> float:
    start = time.perf_counter()
    subprocess.run(command, input=text.encode(), stdout=subprocess.DEVNULL, check=True)
    return (time.perf_counter() - start) * 1000


def time_hook(program: str) -> None:
    hook = [program, "hook", "claude"]
    session = {"session_id": "benchmark", "cwd": os.getcwd()}
    milliseconds(hook, json.dumps({**session, "hook_event_name": "SessionStart"}))
    tool = {"tool_name": "Bash", "tool_input": {"command": "ls src"}, "tool_response": {"stdout": ""}}
    event = json.dumps({**session, "hook_event_name": "PostToolUse", **tool})
    # In turns, so that other load on the machine falls on both alike.
    pairs = [(milliseconds(hook, event), milliseconds(["git", "--version"], "")) for _ in range(ROUNDS)]
    ours, git = (statistics.median(times) for times in zip(*pairs))
    print(f"hook {ours:.2f} ms, git --version {git:.2f} ms: {ours / git:.1f}x (medians of {ROUNDS})")


def weigh_bridge(program: str) -> None:
    meta = {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": {"name": "benchmark", "version": "1"},
        "io.modelcontextprotocol/clientCapabilities": {},
    }
    with subprocess.Popen([program, "mcp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as bridge:
        assert bridge.stdin and bridge.stdout
        for number in range(CALLS):
            params = {"name": "list", "arguments": {}, "_meta": meta}
            call = {"jsonrpc": "2.0", "id": number, "method": "tools/call", "params": params}
            print(json.dumps(call), file=bridge.stdin, flush=True)
            result = json.loads(bridge.stdout.readline())["result"]
            assert not result.get("isError"), result
        status = dict(line.split(":", 1) for line in Path(f"/proc/{bridge.pid}/status").read_text().splitlines())
    peak, own = (int(status[name].split()[0]) / 1024 for name in ("VmHWM", "RssAnon"))
    print(f"bridge {peak:.1f} MB resident at its peak, {own:.1f} MB of it not the binary (after {CALLS} calls)")


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    program = str(Path(sys.argv[1]).resolve())
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        os.environ["CREWLIST_HOME"] = f"{folder}/home"
        subprocess.run(["git", "init", "-q", f"{folder}/repository"], check=True)
        os.chdir(f"{folder}/repository")
        subprocess.run([program, "init", sys.argv[2]], stdout=subprocess.DEVNULL, check=True)
        time_hook(program)
        weigh_bridge(program)


if __name__ == "__main__":
    main()
