"""`[test] vary`: a test for each combination of values."""

import pytest
from conftest import BALL, Project

SCENE = 'params.lift = 0\ntest.vary = { "params.lift" = [0, 1, 2], solver.substeps = [1, 4] }\n' + BALL.replace("[0, 2]", '[0, "2 + lift"]')


def goldens(project: Project) -> list[str]:
    return sorted(path.stem for path in project.path.glob("golden/*.trace"))


def test_each_case_has_its_own_name_golden_and_run(project: Project) -> None:
    project.write("scenes/a.toml", SCENE)
    project.write("scenes/b.toml", 'include = "a.toml"')
    report = project.run("test", "--update", "--json", "-").json()["scenes"]
    settings = [f"params.lift={lift},solver.substeps={substeps}" for lift in (0, 1, 2) for substeps in (1, 4)]
    assert [row["scene"] for row in report] == [*(f"scenes/a.toml[{each}]" for each in settings), "scenes/b.toml"]
    assert goldens(project) == [*(f"a@{each}" for each in settings), "b"]
    alone = project.run("run", "scenes/a.toml", "--set", "params.lift=2", "--set", "solver.substeps=4", "--json", "-").json()
    assert report[5]["digest"] == alone["digest"] and len({row["digest"] for row in report}) == 6
    assert project.run("test", "--list", "--filter", "lift=1", "--shard", "2/2").out == "scenes/a.toml[params.lift=1,solver.substeps=4]\n"


def test_a_golden_is_named_by_its_values_alone(project: Project) -> None:
    project.write("scenes/a.toml", SCENE)
    project.run("test", "--update")
    project.edit("scenes/a.toml", '"params.lift" = [0, 1, 2], solver.substeps = [1, 4]', '"solver.substeps" = [4, 1], params.lift = [2.0, 0]')
    said = project.run("test", code=1).out
    assert "4 passed, 0 failed, 2 goldens with no scene" in said and "a@params.lift=1,solver.substeps=1.trace is an orphan" in said
    project.edit("scenes/a.toml", "[4, 1]", "[4, 1")
    project.run("test", "--prune", code=2)
    assert len(goldens(project)) == 6
    project.edit("scenes/a.toml", "[4, 1", "[4, 1]")
    project.run("test", "--prune")
    (project.path / "scenes/moved").mkdir()
    (project.path / "scenes/a.toml").rename(project.path / "scenes/moved/a.toml")
    assert project.run("test", "--update").out.count("MOVED") == 4
    assert goldens(project) == [] and len(list(project.path.glob("golden/moved/*.trace"))) == 4


def test_any_value_gives_a_safe_and_distinct_file_name(project: Project) -> None:
    values = ["A", "a", "../x", "a/b", "a\\\\b", "con:*?", "x" * 300, "x" * 301, "é"]
    project.write("scenes/a.toml", "test.vary.description = [" + ", ".join(f'"{value}"' for value in values) + "]\n" + BALL)
    project.run("test", "--update")
    names = goldens(project)
    assert len({name.lower() for name in names}) == len(values)
    assert all(len(name) < 120 and not set(name) & set('<>:"/\\|?*') and name.isascii() for name in names)
    assert f"{len(values)} passed" in project.run("test").out


def test_one_case_fails_is_repeated_and_is_accepted(project: Project) -> None:
    project.write("scenes/a.toml", SCENE)
    project.run("test", "--update")
    project.edit("scenes/a.toml", '"2 + lift"', '"2 + lift + (lift == 1)"')
    said = project.run("test", code=1).out
    name = "scenes/a.toml[params.lift=1,solver.substeps=4]"
    assert f"restep test '{name}'" in said and "--set params.lift=1 --set solver.substeps=4" in said
    assert "0 passed, 2 failed" in project.run("test", "--failed", code=1).out
    project.run("accept", name)
    assert "1 passed, 1 failed" in project.run("test", "--failed", code=1).out
    project.run("accept")
    assert "6 passed" in project.run("test").out


def test_a_case_names_its_log_from_the_scenes_folder(project: Project) -> None:
    project.write("scenes/a.toml", 'input.push.range = [0, 9]\ntest.vary.inputs = ["one.csv", "two.csv"]\nexpect = [{ that = "push == 1" }]\n' + BALL)
    project.write("scenes/one.csv", "frame,push\n0,1")
    project.write("scenes/two.csv", "frame,push\n0,2")
    assert "1 passed, 1 failed" in project.run("test", "--check", "expect", code=1).out


@pytest.mark.parametrize(
    ("vary", "words"),
    [
        ("3", "takes keys of --set"),
        ("{}", "takes keys of --set"),
        ("{ seed = [] }", "needs a list"),
        ("{ seed = 1 }", "needs a list"),
        ("{ seed = [1, 1.0] }", "this value twice"),
        ('{ "params.lift" = [1], params.lift = [2] }', "varied twice"),
        ('{ "test.skip" = ["no"] }', "can't be varied"),
        (f"{{ seed = {list(range(101))}, params.lift = {list(range(100))} }}", "limit of 10000 cases"),
        ("{ params.lfit = [1] }", "did you mean `lift`"),
        ("{ frames = [10] }", "before an expectation is judged"),
    ],
    ids=range(10),
)
def test_a_mistake_is_an_error_at_its_line(project: Project, vary: str, words: str) -> None:
    project.write("scenes/a.toml", f'params.lift = 0\ntest.vary = {vary}\nexpect = [{{ that = "ball.y > 0", at = 50 }}]\n' + BALL)
    said = project.run("test", "--check", "expect", code=2).out
    assert words in said and "scenes/a.toml:2:" in said


def test_a_varied_key_cannot_be_set_and_validate_loads_the_cases(project: Project) -> None:
    project.write("scenes/a.toml", SCENE)
    assert "both --set and [test] vary" in project.run("test", "--check", "determinism", "--set", "params.lift=9", code=2).out
    project.run("validate", "scenes")
    project.edit("scenes/a.toml", "[1, 4]", "[1, -4]")
    assert "scenes/a.toml:2:" in project.run("validate", "scenes", code=2).err
