"""Runs an example as a person would, and reads what it printed."""

import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

RIG = "with-rig"
ASYNC_OPENAI = "with-async-openai"
BOTH = (RIG, ASYNC_OPENAI)


@dataclass(frozen=True)
class Run:
    status: int
    stdout: str
    stderr: str

    def outcomes(self) -> list[str]:
        """Each call that reached the toolbox, as its tool and its outcome's code."""
        return [f"{tool} {code}" for tool, code in re.findall(r"^\[(\w+)\] (\w+): ", self.stdout, re.M)]

    def refunds(self) -> list[tuple[int, str]]:
        """Each time that the write's body ran: cents and order."""
        found = re.findall(r"^\[bank\] (\d+) cents to ann for (\S+),", self.stdout, re.M)
        return [(int(cents), order) for cents, order in found]

    def questions(self) -> int:
        return self.stderr.splitlines().count("Approve? [y/N]")

    def answer(self) -> str:
        return "\n".join(re.findall(r"^> (.*)", self.stdout, re.M))


def run(program: str, url: str, request: str, typed: bytes = b"") -> Run:
    done = subprocess.run(
        [Path(os.environ["PROGRAMS"]) / program, request],
        env={"MODEL_URL": url},
        input=typed,
        capture_output=True,
        timeout=900,
    )
    return Run(done.returncode, done.stdout.decode(), done.stderr.decode())
