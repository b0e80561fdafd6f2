"""A game's probes and logs are never passed over in silence."""

from conftest import Project
from test_games import ALLOW, pad_scene


def test_a_tolerance_covers_a_probe_that_the_scene_does_not_list(project: Project) -> None:
    tolerance = "[golden]\ntolerance = { position = 0.01, probe = 50 }\n"
    project.write("a.toml", pad_scene(rest=tolerance))
    project.run("test", "a.toml", ALLOW, "--update")
    project.write("a.toml", pad_scene("scores_double", rest=tolerance))
    assert "frame 51 (0.850 s): the probe score is 102, golden has 51" in project.run("test", "a.toml", ALLOW, code=1).out
    project.run("diff", "golden/a.trace", "a.toml", ALLOW, "--partial", code=1)
    project.edit("a.toml", "probe = 50", "probe = 100")
    project.run("test", "a.toml", ALLOW)


def test_a_param_cannot_hide_a_games_probe(project: Project) -> None:
    project.write("a.toml", "params.score = 1\n" + pad_scene(rest='[[expect]]\nalways = "score < 2"'))
    assert "would hide" in project.run("run", "a.toml", ALLOW, code=2).err


def test_a_row_that_the_game_never_reaches_fails(project: Project) -> None:
    for frame, code in ((90, 0), (500, 1)):
        project.write("a.toml", pad_scene(top=f"inputs = [{{ frame = 0, start = 1 }}, {{ frame = {frame}, push = 1 }}]"))
        assert ("was never played" in project.run("run", "a.toml", ALLOW, code=code).err) == bool(code)


def test_a_game_that_plays_in_a_fork_gets_its_inputs(project: Project) -> None:
    inputs = "inputs = [{ frame = 0, start = 1 }, { frame = 50, push = 1 }]"
    project.write("a.toml", pad_scene("forks", top=inputs, rest='[[expect]]\nthat = "hero.vx < 0.01"\nat = 49\n[[expect]]\nthat = "hero.vx > 1"'))
    project.run("run", "a.toml", ALLOW)
