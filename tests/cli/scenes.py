"""Scenes and faults that several test files use."""

import ctypes

from conftest import RESTEP

PILE = """
frames = 240

[[body]]
name = "bin"
type = "static"
shape = "polyline"
points = [[-7, 30], [-7, 0], [7, 0], [7, 30]]

[[body]]
name = "crate_{i * 10 + j}"
repeat = [20, 10]
position = ["1.2 * j - 5.5 + 0.3 * mod(i, 2)", "0.6 + 1.1 * i"]
angle = "0.05 * j"
shape = "box"
size = [0.9, 0.8]

[[action]]
do = "impulse"
target = "crate_195"
value = [3, 0]
at = 142
"""

FREE_FALL = """
frames = 30

[[body]]
name = "stone"
velocity = [1, 2]
angular_velocity = 3
shape = "box"
size = [1, 2]
"""

OTHER_ARITHMETIC = {"GLIBC_TUNABLES": "glibc.cpu.hwcaps=-FMA,-AVX2"}


def fault(name: str) -> dict[str, str]:
    """The environment in which Box2D misbehaves; see tests/faults."""
    library = RESTEP.parent / "libfaulty_engine.so"
    return {"LD_PRELOAD": str(library), "RESTEP_FAULT": name, "ASAN_OPTIONS": "verify_asan_link_order=0:detect_leaks=0"}


def without_privileges() -> None:
    """For `preexec_fn`: makes file permissions bind the program even where the tests run as root."""
    drop_from_bounding_set, dac_override, dac_read_search = 24, 1, 2
    for capability in (dac_override, dac_read_search):
        ctypes.CDLL(None).prctl(drop_from_bounding_set, capability, 0, 0, 0)
