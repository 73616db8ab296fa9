"""Runs a stdio server, and records its conversation: tap.py FOLDER COMMAND..."""

import os
import subprocess
import sys
import threading
from pathlib import Path
from typing import IO


def relay(source: IO[bytes], sink: IO[bytes], transcript: IO[bytes], direction: bytes) -> None:
    with sink:
        for line in source:
            transcript.write(direction + line)
            sink.write(line)
            sink.flush()


def main(folder: str, *command: str) -> int:
    server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert server.stdin and server.stdout
    with Path(folder, f"{os.getpid()}.log").open("ab", buffering=0) as transcript:
        inbound = (sys.stdin.buffer, server.stdin, transcript, b">")
        threading.Thread(target=relay, args=inbound, daemon=True).start()
        relay(server.stdout, sys.stdout.buffer, transcript, b"<")
    return server.wait()


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
