"""A reader of traces, written from docs/file-formats.md. It shares nothing with the program."""

import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Any, TypeVar

import zstandard
from xxhash import xxh3_64_intdigest as xxh3

T = TypeVar("T")
TRACE = b"\x89RSTRACE\r\n\x1a\n"
SNAPSHOT = b"\x89RSSTATE\r\n\x1a\n"
EVENT_TYPES = "contact_begin contact_end contact_force sensor_begin sensor_end sleep wake spawn destroy break joint_break query_hit".split()
TWO_SIDED = {0, 1, 2, 3, 4, 11}
NUMBER_COUNTS = {0: 6, 2: 1, 11: 6}


@dataclass
class Cursor:
    data: bytes
    at: int = 0

    def take(self, size: int) -> bytes:
        self.at += size
        assert self.at <= len(self.data)
        return self.data[self.at - size : self.at]

    def values(self, codes: str) -> tuple[Any, ...]:
        return struct.unpack("<" + codes, self.take(struct.calcsize("<" + codes)))

    def u32(self) -> int:
        return int(self.values("I")[0])

    def text(self) -> str:
        return self.take(self.u32()).decode()

    def items(self, read: Callable[[], T]) -> list[T]:
        return [read() for _ in range(self.u32())]

    def done(self) -> bool:
        return self.at == len(self.data)


def read_blocks(path: Path, signature: bytes) -> list[bytes]:
    file = Cursor(path.read_bytes())
    assert file.take(12) == signature and file.values("I")[0] in (1, 2, 3)
    checksum, last, payloads = xxh3(file.data[:16]), False, []
    while not last:
        start = file.at
        last, packed_size, size = file.values("?II")
        payloads.append(zstandard.decompress(file.take(packed_size)))
        checksum = xxh3(file.data[start : file.at], checksum)
        assert (len(payloads[-1]), checksum) == (size, *file.values("Q"))
    assert file.done()
    return payloads


def pack_blocks(payloads: list[bytes], signature: bytes, version: int = 1) -> bytes:
    file = signature + struct.pack("<I", version)
    checksum = xxh3(file)
    for place, payload in enumerate(payloads, 1):
        packed = zstandard.compress(payload)
        block = struct.pack("<?II", place == len(payloads), len(packed), len(payload)) + packed
        checksum = xxh3(block, checksum)
        file += block + struct.pack("<Q", checksum)
    return file


def version_of(path: Path) -> int:
    return int.from_bytes(path.read_bytes()[12:16], "little")


def read_node(c: Cursor) -> Any:
    kind = c.values("B")[0]
    if kind in (1, 2):
        return c.values("d")[0]
    if kind == 3:
        return c.text()
    if kind == 4:
        return c.items(lambda: read_node(c))
    return dict(c.items(lambda: (c.text(), read_node(c)))) if kind == 5 else None


def read_level(c: Cursor) -> Any:
    c.values("I")  # Its size.
    return read_node(c)


def read_origin(c: Cursor, version: int) -> dict[str, Any]:
    """The recipe and the platform, with which both kinds of file begin."""
    return {
        "files": dict(c.items(lambda: (c.text(), c.text()))),
        "overrides": c.items(c.text),
        "added_actions": c.items(lambda: (c.text(), *c.values("q"))),
        "aliases": dict(c.items(lambda: (c.text(), c.text()))) if version >= 2 else {},
        "first_read_by": c.values("I")[0] if version >= 2 else 1,
        "levels": c.items(lambda: read_level(c)) if version >= 3 else [],
        "platform": (c.text(), c.text(), c.text(), *c.values("QQ" if version >= 2 else "Q")),
    }


def read_info(c: Cursor, version: int) -> dict[str, Any]:
    info = read_origin(c, version) | {"description": c.text()}
    info["rate"], info["units_per_meter"], info["y_down"] = c.values("dd?")
    info["probes"], info["materials"] = c.items(c.text), c.items(c.text)
    info["params"] = dict(c.items(lambda: (c.text(), c.values("d")[0])))
    info["first_frame"], info["last_frame"] = c.values("qq")
    info["kept_bodies"] = c.items(c.text)
    if version >= 2:
        info["recorded_fields"] = c.values("B")[0] if c.values("?")[0] else None
        info["input_count"], info["variable_count"] = c.values("II")
    if version >= 3 and info["recorded_fields"] is not None:
        info["clock_version"], info["program_hash"] = c.values("IQ")
        info["program_engine"] = c.text()
    assert c.done()
    return info


def read_outline(c: Cursor) -> tuple[Any, ...]:
    return *c.values("B"), c.items(lambda: c.values("dd")), *c.values("d")


def read_figure(c: Cursor, version: int) -> tuple[int, str]:
    thing, _kind = c.values("IB")
    name = c.text()
    c.items(c.text)
    c.values("Bf???II")
    c.items(lambda: read_outline(c))
    if version >= 2:
        c.text()
    return thing, name


@dataclass
class Event:
    type: int
    sides: tuple[int, ...]  # a, b, collider_a, collider_b
    numbers: bytes


def read_event(c: Cursor) -> Event:
    kind, a = c.values("BI")
    others = c.values("5I")[:3] if kind in TWO_SIDED else (0, 0, 0)
    return Event(kind, (a, *others), c.take(4 * NUMBER_COUNTS.get(kind, 0)))


def read_note(c: Cursor, version: int) -> tuple[Any, ...]:
    return *c.values("BIII"), c.text(), c.items(lambda: (c.text(), c.text())) if version >= 3 else []


def read_poses(c: Cursor, before: dict[int, list[int]]) -> dict[int, list[int]]:
    """The bits of each body's seven floats."""
    ids = list(accumulate(c.items(c.u32))) if c.values("?")[0] else list(before)
    poses = {body: list(before.get(body, [0] * 7)) for body in ids}
    for column in range(7):
        planes = c.take(4 * len(ids))
        for place, body in enumerate(ids):
            zigzag = int.from_bytes(planes[place :: len(ids)], "little")
            poses[body][column] = (poses[body][column] + ((zigzag >> 1) ^ -(zigzag & 1))) % 2**32
    return poses


@dataclass
class Frame:
    hash: int
    names: dict[int, str]
    events: list[Event] = field(default_factory=list)
    probes: bytes = b""
    poses: dict[str, bytes] = field(default_factory=dict)

    def computed_hash(self) -> int:
        names = b"".join(struct.pack("<Q", xxh3(name.encode())) for name in self.poses)
        value = xxh3(b"".join(self.poses.values()), xxh3(names) if names else 0)
        for event in self.events:
            sides = (xxh3(self.names[side].encode()) if side else 0 for side in event.sides)
            value = xxh3(struct.pack("<5Q", event.type, *sides) + event.numbers.ljust(24, b"\0"), value)
        return xxh3(self.probes, value) if self.probes else value


def read_frames(chunks: list[bytes], version: int) -> Iterator[Frame]:
    names: dict[int, str] = {}
    bits: dict[int, list[int]] = {}
    for chunk in map(Cursor, chunks):
        hashes, notes, poses = (Cursor(chunk.take(chunk.u32())) for _ in range(3))
        while not hashes.done():
            names = names | dict(read_figure(notes, version) for _ in range(notes.u32()))
            notes.items(notes.u32)
            lists, has_poses = notes.values("B?")
            frame = Frame(hashes.values("Q")[0], names)
            if lists & 4:
                notes.values("d")
            if lists & 1:
                frame.events = [read_event(notes) for _ in range(notes.u32())]
            if lists & 2:
                notes.items(partial(read_note, notes, version))
            if has_poses:
                frame.probes = notes.take(8 * notes.u32())
                for _ in range(notes.u32()):
                    notes.u32()
                    read_outline(notes)
                bits = read_poses(poses, bits)
                frame.poses = {names[body]: struct.pack("<7I", *values) for body, values in bits.items()}
            yield frame
        assert notes.done() and poses.done()


class Trace:
    def __init__(self, path: Path) -> None:
        first, *chunks, last = read_blocks(path, TRACE)
        self.info = read_info(Cursor(first), version_of(path))
        self.frames = list(read_frames(chunks, version_of(path)))
        end = Cursor(last)
        self.last_frame, self.digest, self.bodies, self.events = end.values("qQQQ")
        self.failure = end.text()

    def computed_digest(self) -> int:
        digest = 0
        for frame in self.frames:
            digest = xxh3(struct.pack("<Q", frame.hash), digest)
        return digest
