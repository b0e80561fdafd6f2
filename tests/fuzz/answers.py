"""Plays restep's part towards a game's harness, and answers with random bytes. A game that crashes or hangs is a finding.

Usage: answers.py SECONDS HARNESS GAME...
"""

import os
import random
import socket
import struct
import subprocess
import sys
import time

DISPLAY_QUESTION = 0
LAST_QUESTION = 4  # The kinds of GameMessage in src/harness/protocol.hpp.
ANSWERS_IN_A_RUN = 2000


def random_answer(dice: random.Random) -> bytes:
    """Its first number goes to the game itself, and so is sound. The rest is mostly zeros and extremes."""
    return struct.pack("d", dice.randrange(2)) + bytes(dice.choice((0, 0, 0, 1, 127, 128, 255, dice.randrange(256))) for _ in range(dice.randrange(200)))


def play(seed: int, harness: str, game: str, display: int) -> int:
    """Returns how many answers the game took."""
    dice = random.Random(seed)
    name = f"restep-fuzz-{os.getpid()}"
    settings = {"LD_PRELOAD": harness, "RESTEP_HARNESS": f"{name} {seed} 16666 0 0 0", "SDL_AUDIODRIVER": "dummy"}
    answers = 0
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as listener:
        listener.bind("\0" + name)
        listener.listen()
        listener.settimeout(60)
        with subprocess.Popen([game], env=os.environ | settings) as process:
            with listener.accept()[0] as connection:
                connection.settimeout(60)
                while answers < ANSWERS_IN_A_RUN and (message := connection.recv(4096)):
                    if message[0] <= LAST_QUESTION:
                        connection.send(struct.pack("d", display) if message[0] == DISPLAY_QUESTION else random_answer(dice))
                        answers += 1
            if process.wait(60) != 0:
                sys.exit(f"{game} ended with {process.returncode} on seed {seed}")
    return answers


def main(seconds: float, harness: str, games: list[str]) -> None:
    deadline = time.monotonic() + seconds
    with subprocess.Popen(["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            assert server.stdout is not None
            display = int(server.stdout.readline())
            runs = answers = 0
            while time.monotonic() < deadline:
                answers += play(runs, harness, games[runs % len(games)], display)
                runs += 1
        finally:
            server.terminate()
    print(f"Done {answers} answers in {runs} runs")


if __name__ == "__main__":
    main(float(sys.argv[1]), sys.argv[2], sys.argv[3:])
