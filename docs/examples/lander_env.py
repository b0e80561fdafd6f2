"""The lander behind Gymnasium's `reset` and `step`. Run it with a scene to see one flight."""

import json
import subprocess
import sys
from typing import Any

from land import throttle_for

Observation = tuple[float, float]  # Height and speed.


class LanderEnv:
    def __init__(self, scene: str) -> None:
        self.scene = scene
        self.process: subprocess.Popen[str] | None = None

    def reset(self, seed: int = 0) -> tuple[Observation, dict[str, Any]]:
        self.close()
        command = ["restep", "run", self.scene, "--set", f"seed={seed}", "--controller", "-"]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        return self.observe()

    def step(self, throttle: float) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        assert self.process and self.process.stdin
        print(json.dumps({"throttle": throttle}), file=self.process.stdin, flush=True)
        observation, state = self.observe()
        reward = 1.0 if state.get("status") == "ok" else 0.0
        terminated = state["done"] and state["stopped"]
        return observation, reward, terminated, state["done"] and not terminated, state

    def observe(self) -> tuple[Observation, dict[str, Any]]:
        assert self.process and self.process.stdout
        state = json.loads(self.process.stdout.readline())
        lander = state["bodies"]["lander"]
        return (lander["y"], lander["vy"]), state

    def close(self) -> None:
        if self.process:
            self.process.kill()
            self.process.wait()


if __name__ == "__main__":
    env = LanderEnv(sys.argv[1])
    seen, _ = env.reset(seed=1)
    landed = is_over = False
    while not is_over:
        seen, score, stopped, timed_out, _ = env.step(throttle_for(*seen))
        landed, is_over = score > 0, stopped or timed_out
    env.close()
    sys.exit(0 if landed else "the lander crashed")
