"""A controller that lands the lander: it brakes so as to follow a speed that falls to nothing at the pad."""

import json
import math
import sys


def throttle_for(height: float, speed: float) -> float:
    wanted = -0.3 - math.sqrt(1.5 * max(height - 0.3, 0))
    return 0 if height < 0.03 else min(max(0.4 + 2 * (wanted - speed), 0), 1)


if __name__ == "__main__":
    for line in sys.stdin:
        state = json.loads(line)
        if not state["done"]:
            lander = state["bodies"]["lander"]
            print(json.dumps({"throttle": throttle_for(lander["y"], lander["vy"])}), flush=True)
