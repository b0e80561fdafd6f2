"""An instance's rules and expectations are never lost on the way into its holder."""

from conftest import BALL, Project


def test_invariants_only_covers_its_own_includes_with_their_instances_and_nothing_else(project: Project) -> None:
    project.write("part.toml", 'expect = [{ that = "ball.y > 99" }, { always = "ball.y < top" }]\nparams.top = 9\n' + BALL)
    project.write("holder.toml", 'instance = [{ file = "part.toml", name = "p" }]')
    project.write("found.toml", 'include = "holder.toml"\ninvariants_only = true')
    project.run("run", "found.toml")
    project.run("run", "found.toml", "--set", "instance.p.params.top=1", code=1)
    project.write("both.toml", 'include = ["part.toml", "found.toml"]')
    project.run("run", "both.toml", code=1)


def test_the_holder_must_keep_apart_the_layers_that_the_instance_does(project: Project) -> None:
    layers = 'layers = { names = ["x", "y"], collide = [["x", "x"]] }\n'
    project.write("part.toml", layers + BALL)
    project.write("a.toml", layers + 'instance = [{ file = "part.toml" }]')
    project.run("run", "a.toml")
    project.edit("a.toml", ', collide = [["x", "x"]]', "")
    assert "keep `x` and `y` apart" in project.run("run", "a.toml", code=2).err
