"""The repository keeps its own rules, and its documents run."""

import os
import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from conftest import RESTEP, ROOT, Project

SOURCES = sorted((ROOT / "src").rglob("*.[ch]pp"))
DOCUMENTS = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]

# Each folder may also include what these may.
INCLUDES = {
    "base": [],
    "process": ["base"],
    "geometry": ["base"],
    "model": ["geometry"],
    "expr": ["base"],
    "compat": ["base"],
    "scene": ["compat", "model", "geometry", "expr"],
    "trace": ["model", "geometry"],
    "results": ["trace"],
    "engine": ["process", "scene"],
    "tap": [],
    "driver": ["scene", "results"],
    "harness": ["model"],
    "program": ["process", "driver", "tap", "harness"],
    "sim": ["driver", "engine"],
    "run": ["sim", "program"],
    "explore": ["run"],
    "check": ["explore"],
    "shrink": ["check"],
    "measure": ["run"],
    "importers": ["scene"],
    "report": ["process", "results"],
    "workflow": ["check", "importers", "report"],
    "cli": ["workflow", "measure", "shrink"],
}


def reachable(folder: str) -> set[str]:
    return {folder}.union(*map(reachable, INCLUDES[folder]))


def test_folders_include_only_what_they_may() -> None:
    for source in SOURCES:
        folder = source.relative_to(ROOT / "src").parts[0]
        text = source.read_text()
        assert set(re.findall(r'#include "(\w+)/', text)) <= reachable(folder) | {"box2d2", "box2d3"}, source
        if folder not in ("engine", "tap"):
            assert not re.search(r'#include (<box2d|"engine/(?!world\.hpp))', text), source
        if source.suffix == ".hpp":
            assert not re.search(r"#include <(toml\+\+|nlohmann|CLI|pugixml|fmt/(?!format))", text), source


def test_only_the_drivers_and_the_loader_ask_whether_a_scene_is_a_program() -> None:
    asking = {source.relative_to(ROOT / "src") for source in SOURCES if re.search(r"scene\w*(\(\))?(\.|->)program\b", source.read_text())}
    assert {str(path) for path in asking if path.parts[0] not in ("scene", "program")} == {"run/drivers.cpp"}


def test_no_two_types_share_a_name() -> None:
    """The linker would take them for one."""
    linked = [source for source in SOURCES if source.relative_to(ROOT / "src").parts[0] not in ("tap", "harness")]
    text = "".join(source.read_text() for source in [*linked, *(ROOT / "tests/support").iterdir()])
    shared = re.sub(r"^namespace \{\n.*?^\}  // namespace\n", "", text, flags=re.MULTILINE | re.DOTALL)
    names = Counter(re.findall(r"^(?:struct|class|enum class) (\w+)\b(?!::)[^;\n]*\{", shared, re.MULTILINE))
    assert names and [name for name, count in names.items() if count > 1] == []


@pytest.mark.parametrize(
    "document",
    [pytest.param(path, id=path.name, marks=[pytest.mark.heavy] if re.search("```python|-lSDL2", path.read_text()) else []) for path in DOCUMENTS],
)
def test_a_documents_examples_run_and_its_links_lead_somewhere(project: Project, document: Path) -> None:
    """A `toml` block that starts with `# NAME` is written to that file, or with `# NAME, continued` added to it."""
    for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", document.read_text()):
        assert (document.parent / target).exists(), target
    for folder in ("scenes", "golden", "docs/example-game", "docs/examples", "src/tap/include"):
        shutil.copytree(ROOT / folder, project.path / folder)
    project.write("dev", '#!/bin/sh\nshift\nexec restep "$@"\n').chmod(0o755)  # `./dev run`, without the build.
    environment = project.environment({"PATH": f"{RESTEP.parent}:/usr/bin:{os.environ['PATH']}"})
    for language, text in re.findall(r"^```(sh|toml|python)\n(.*?)^```", document.read_text(), re.MULTILINE | re.DOTALL):
        if language != "toml":
            command = ["bash", "-e", "-o", "pipefail", "-c", text] if language == "sh" else ["python3", "-c", text]
            done = subprocess.run(command, cwd=project.path, env=environment, capture_output=True, text=True, check=False)
            assert done.returncode == 0, text + done.stdout + done.stderr
            # A command that is shown failing must fail.
            for said in re.findall(r'\|\| echo "(.*)"', text):
                assert said in done.stdout, text
            # A report that is shown next must be what it printed, though perhaps not all of that.
            if sample := re.search(re.escape(text) + r"```\n\n```text\n(FAIL .*?)^```", document.read_text(), re.MULTILINE | re.DOTALL):
                shown = sample[1].splitlines()
                assert [line for line in done.stdout.splitlines() if line in shown][: len(shown)] == shown, done.stdout
        elif named := re.match(r"# (\S+\.toml)(, continued)?\n", text):
            before = (project.path / named[1]).read_text() if named[2] else ""
            project.write(named[1], before + text)
