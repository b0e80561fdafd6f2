"""Drives the real program in a temporary project."""

import json
import os
import signal
import subprocess
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

ROOT = Path(__file__).resolve().parents[2]
RESTEP = Path(os.environ.get("RESTEP", ROOT / "build" / "restep")).resolve()
# The sanitizers reserve terabytes of address space, and must be the first library loaded.
SANITIZED = b"__asan_init" in RESTEP.read_bytes()

BALL = """
frames = 60

[[body]]
name = "ground"
type = "static"
position = [0, -0.5]
shape = "box"
size = [20, 1]

[[body]]
name = "ball"
position = [0, 2]
shape = "circle"
radius = 0.5
restitution = 0.5
"""


@dataclass
class Result:
    code: int
    out: str
    err: str

    def json(self) -> Any:
        return json.loads(self.out)


@dataclass
class Project:
    path: Path

    def write(self, name: str, content: str | bytes) -> Path:
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    def edit(self, name: str, old: str, new: str) -> None:
        text = (self.path / name).read_text()
        assert old in text
        self.write(name, text.replace(old, new))

    def environment(self, extra: Mapping[str, str] | None = None) -> dict[str, str]:
        """As on a laptop, even where the tests themselves run in CI."""
        kept = {name: value for name, value in os.environ.items() if name not in ("CI", "GITHUB_ACTIONS", "NO_COLOR")}
        return kept | {"XDG_CACHE_HOME": f"{self.path}.cache"} | dict(extra or {})

    def run(self, *arguments: object, code: int | None = 0, env: Mapping[str, str] | None = None, **options: Any) -> Result:
        """Asserts the exit code, unless that is None."""
        done = subprocess.run(
            [RESTEP, *map(str, arguments)],
            cwd=self.path,
            env=self.environment(env),
            capture_output=True,
            timeout=300,
            check=False,
            **options,
        )
        result = Result(done.returncode, done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace"))
        assert code is None or result.code == code, result.out + result.err
        return result

    def shell(self, script: str, env: Mapping[str, str] | None = None) -> subprocess.CompletedProcess[str]:
        """Runs a Bash script that calls the program as `restep`, and stops at the first command that fails."""
        environment = self.environment(env)
        environment["PATH"] = f"{RESTEP.parent}:{environment['PATH']}"
        command = ["bash", "-e", "-o", "pipefail", "-c", script]
        return subprocess.run(command, cwd=self.path, env=environment, capture_output=True, text=True, timeout=120, check=False)

    def read(self, name: str) -> str:
        return (self.path / name).read_text()


def as_from_a_terminal() -> None:
    """For `preexec_fn`. A background job inherits an ignored SIGINT, which restep would respect."""
    os.setsid()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.alarm(120)


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "heavy: needs a tool or a library that only `./dev test-all` installs")


@pytest.fixture
def project(tmp_path: Path) -> Project:
    return Project(tmp_path)
