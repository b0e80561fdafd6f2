"""Files that are forged behind good checksums. Small cases that the fuzzers find belong here too."""

import random

import pytest
from conftest import ROOT, Project
from trace_reader import SNAPSHOT, TRACE, pack_blocks, read_blocks

pytestmark = pytest.mark.heavy


@pytest.mark.parametrize(
    ("name", "signature", "command"),
    [("everything.trace", TRACE, ["show"]), ("everything.snapshot", SNAPSHOT, ["resume", "--frames", "48"])],
)
def test_a_forged_file_never_crashes(project: Project, name: str, signature: bytes, command: list[str]) -> None:
    first, body, *rest = read_blocks(ROOT / "tests/data/format-1" / name, signature)
    places = random.Random(1).sample(range(len(body) - 4), 10)
    for forged in [body[:place] + b"\xff" * 4 + body[place + 4 :] for place in places]:
        project.write(name, pack_blocks([first, forged, *rest], signature))
        result = project.run(*command, name, code=None)
        assert result.code in (0, 1, 2, 3) and "Sanitizer" not in result.err and "runtime error" not in result.err
    project.write(name, pack_blocks([first, body[: len(body) // 2], *rest], signature))
    assert "damaged" in project.run(*command, name, code=2).err
