"""The demo's sprites, drawn by functions from a point to a color."""

import struct
import zlib


def png(width, height, color_at):
    """`color_at` takes pixels from the top left, and gives RGB or nothing. Each pixel is sampled 16 times."""

    def pixel(x, y):
        samples = [color_at(x + (i % 4 + 0.5) / 4, y + (i // 4 + 0.5) / 4) for i in range(16)]
        hits = [sample for sample in samples if sample]
        return [sum(parts) // len(hits) for parts in zip(*hits)] + [255 * len(hits) // 16] if hits else [0] * 4

    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    rows = b"".join(bytes([0] + [part for x in range(width) for part in pixel(x, y)]) for y in range(height))
    header = struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows, 9)) + chunk(b"IEND", b"")


def hearts(x, y):
    """A full heart, and an empty one."""

    def is_inside(radius):
        u, v = (x % 64 - 32) / radius, (35 - y) / radius
        return (u * u + v * v - 1) ** 3 < u * u * v**3

    if is_inside(21):
        is_gleam = (x - 21) ** 2 + (y - 21) ** 2 < 16
        return (70, 55, 90) if x >= 64 else (255, 200, 210) if is_gleam else (255, 77, 109)
    return (255, 255, 255) if is_inside(25.5) else None


def bricks(x, y):
    """A whole brick and a cracked one, in gray for tinting."""
    u, v = x % 72, y
    if min(u, 72 - u) + min(v, 28 - v) < 3:
        return None
    is_crack = x >= 72 and abs(u - 30 - abs(v % 12 - 6) - v * 0.35) < 1.3
    shade = 70 if is_crack else 255 if v < 4 or u < 3 else 150 if v > 24 or u > 69 else int(228 - v)
    return (shade,) * 3


def files():
    return [("images/hearts.png", png(128, 64, hearts)), ("images/bricks.png", png(144, 28, bricks))]
