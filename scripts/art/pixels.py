"""The pixel art of the platformer: its tiles, backdrops and Aseprite files."""

import math
import struct
import zlib
from random import Random

from images import png

TILE = 16
COLUMNS = 8
INK = {
    "k": 0x2A1B33, "o": 0xF08A3C, "d": 0xC2572F, "w": 0xFFF3DC, "t": 0x3FB8AF, "y": 0xFFD45C, "Y": 0xFFF6C2,
    "b": 0x8A5A44, "B": 0x5C3A38, "c": 0xC9996B, "p": 0x9A5FD0, "P": 0x6A3FA0, "l": 0xD2A8F5, "g": 0x5DB85C,
    "r": 0xE8505B, "s": 0x8E97B8, "S": 0xD5DBF0, "u": 0x5FD7F0, "U": 0x3B8FD0,
}
# The first 32 tiles are ground: one for each set of open sides, in two materials.
SLOPE_UP, SLOPE_DOWN, PLANK, SPIKES, CRATE, TUFT, FLOWER, CRYSTAL = range(32, 40)
WATER, DEEP, MUSHROOM = 40, 44, 45


def rgb(number):
    return (number >> 16, number >> 8 & 255, number & 255)


def blend(first, second, share):
    return tuple(round(a + (b - a) * share) for a, b in zip(rgb(first), rgb(second)))


def speckle(x, y):
    return Random(x * 131 + y * 7919).random()


def drawn(art, left=0, top=0):
    """Turns rows of letters into a function from a pixel to its color."""
    rows = art.split()

    def color(x, y):
        x, y = x - left, y - top
        letter = rows[y][x] if 0 <= y < len(rows) and 0 <= x < len(rows[y]) else "."
        return rgb(INK[letter]) if letter != "." else None

    return color


def ground(x, y, depth, edge, is_stone):
    """`depth` is the distance below the surface, and `edge` that to another open side."""
    top, cover, shade, soil, fleck, rim = (
        (0xA9B4E0, 0x7782B8, 0x353A66, 0x474D80, 0x565D96, 0x25274A) if is_stone
        else (0xB6E86A, 0x5DB85C, 0x2F7A55, 0x6B4540, 0x84584A, 0x3D2735)
    )
    fringe = 3 + (speckle(x // 2, 0) > 0.5)
    if depth < fringe + 1:
        return rgb(top if depth < 1 else cover if depth < fringe else shade)
    if edge < 1:
        return rgb(rim)
    is_joint = is_stone and (y % 8 == 7 or (x + y // 8 * 8) % 16 == 15)
    return rgb(shade if is_joint else fleck if speckle(x // 2, y // 2) > 0.88 else soil)


def tile(number, x, y):
    if number < 32:
        up, right, down, left = (number >> bit & 1 for bit in range(4))
        gaps = [distance for is_open, distance in ((right, 15 - x), (down, 15 - y), (left, x)) if is_open]
        if min(gaps, default=9) + (y if up else 9) < 1:
            return None
        return ground(x, y, y if up else 99, min(gaps, default=9), number >= 16)
    if number in (SLOPE_UP, SLOPE_DOWN):
        depth = y - (15 - x if number == SLOPE_UP else x)
        return ground(x, y, depth, 9, False) if depth >= 0 else None
    if number == PLANK:
        return drawn("cccccccccccccccB bbbbbbbbbbbbbbbB bBbbbbbbbbbbbBbB BBBBBBBBBBBBBBBB ..BB........BB..")(x, y)
    if number == SPIKES:
        across = x % 8 - 3.5
        return rgb(INK["S" if across < 0 else "s"]) if abs(across) * 2.4 < y - 6 else None
    if number == CRATE:
        border = min(x, y, 15 - x, 15 - y)
        return rgb(INK["B" if border == 0 else "c" if border < 3 or abs(x - y) < 2 else "b"])
    if WATER <= number <= DEEP:
        depth = 99 if number == DEEP else y - 5 - round(1.2 * math.sin((x + (number - WATER) * 4) * math.tau / 16))
        return None if depth < 0 else rgb(0xC8F4FF if depth < 1 else 0x4FA3E0 if depth < 4 else 0x3A6FC0)
    art = {
        TUFT: drawn("..g.....g. g.g..g..g. g.gg.g.gg. .ggg.gggg.", 3, 12),
        FLOWER: drawn(".w.... wyw.r. .w.ryr .g..r. gg..g. .g.gg.", 5, 10),
        CRYSTAL: drawn("...u.... ..uYU... ..uuU..u u.uuU.uU uUuuUuuU uUuuUuUU .UuuUuU.", 4, 9),
        MUSHROOM: drawn(".rrrr. rwrrwr rrrrrr ..ww.. ..ww..", 5, 11),
    }
    return art[number](x, y) if number in art else None


def sharp(width, height, color_at):
    pixels = [[color_at(x, y) for x in range(width)] for y in range(height)]
    return png(width, height, lambda x, y: pixels[int(y)][int(x)])


def wave(x, parts):
    return sum(height * math.sin(x * math.tau * cycles / 320 + cycles) for cycles, height in parts)


def sky(x, y):
    if math.hypot(x - 236, y - 72) < 13 and math.hypot(x - 230, y - 68) > 12:
        return rgb(0xFFF3DC)
    if y < 90 and speckle(x, y) > 0.996:
        return rgb(0xFFE9D0)
    band = min((y + (x + y) % 2 * 3) // 12 / 12, 1)
    return blend(0x252055, 0x8A4A8C, band * 2) if band < 0.5 else blend(0x8A4A8C, 0xFFA877, band * 2 - 1)


def hills(x, y):
    return rgb(0x6A4580) if y > 128 + wave(x, ((2, 14), (5, 7), (11, 2))) else None


def pines(x, y):
    for trunk in range(x // 20 - 1, x // 20 + 2):
        below = y - 128 - speckle(trunk % 16, 1) * 34
        if below > 0 and abs(x - trunk * 20 - speckle(trunk % 16, 2) * 12) < below * 0.22 + below % 9 * 0.42:
            return rgb(0x3A3262)
    return rgb(0x3A3262) if y > 190 else None


def cavern(x, y):
    if y < 56 + abs(wave(x, ((4, 22), (9, 14), (23, 5)))) or y > 190 - abs(wave(x, ((3, 26), (10, 14), (19, 6)))):
        return rgb(0x1F2142)
    return rgb(0x5FD7F0) if speckle(x, y) > 0.999 else blend(0x14142B, 0x1B2C4D, (y + (x + y) % 2 * 5) // 24 / 8)


def aseprite(size, frames, tags):
    """`frames` has milliseconds and a function for each. `tags` has a name, a first and last frame and a direction."""

    def text(name):
        return struct.pack("<H", len(name)) + name.encode()

    def chunk(kind, data):
        return struct.pack("<IH", len(data) + 6, kind) + data

    opening = [
        chunk(0x2004, struct.pack("<6HB3x", 3, 0, 0, 0, 0, 0, 255) + text("art")),
        chunk(0x2018, struct.pack("<H8x", len(tags)) + b"".join(struct.pack("<HHB12x", *it[1:]) + text(it[0]) for it in tags)),
    ]
    body = b""
    for index, (milliseconds, color_at) in enumerate(frames):
        colors = [color_at(x, y) for y in range(size[1]) for x in range(size[0])]
        pixels = zlib.compress(b"".join(bytes([*color, 255] if color else 4) for color in colors), 9)
        chunks = opening * (index == 0) + [chunk(0x2005, struct.pack("<HhhBH7xHH", 0, 0, 0, 255, 2, *size) + pixels)]
        body += struct.pack("<IHHH2xI", sum(map(len, chunks)) + 16, 0xF1FA, len(chunks), milliseconds, len(chunks)) + b"".join(chunks)
    return struct.pack("<I5HIH12xHBBhhHH84x", len(body) + 128, 0xA5E0, len(frames), *size, 32, 1, 100, 0, 1, 1, 0, 0, TILE, TILE) + body


def over(*layers):
    return lambda x, y: next(filter(None, (layer(x, y) for layer in layers)), None)


def fox():
    head = "k......k... kk....kk... kdk..kdk... kookkook... koooooook.. koookookok. kwookookook .kwwwwwwwkk ..kttttkk.."
    hurt = head.replace("koookookok.", "kookokkoko.").replace("kwookookook", "kwoooooooo.")
    tails = ["kk.... kwk... kwok.. koookk .koood ..kkkk", "...... ...... .kkk.. kwwokk kwoood .kkkkk"]
    legs = {
        "stand": ".ktoook. kooowok. kooowok. .kkkkk.. .kk.kk..",
        "apart": "ttkoook. kooowok. kooowok. kkkkkkk. kk....kk",
        "close": ".ttoook. kooowok. kooowok. .kkkkk.. ..kkk...",
    }

    def pose(leg, bob=0, tail=0, face=head):
        return over(drawn(face, 4, 2 + bob), drawn(legs[leg], 5, 11 + min(bob, 0)), drawn(tails[tail], 0, 8 + min(bob, 0)))

    frames = [(450, pose("stand")), (450, pose("stand", 1, 1))]
    frames += [(80, it) for it in (pose("apart", -1, 1), pose("stand", 0, 1), pose("close", 1), pose("stand"))]
    frames += [(100, pose("close", -1, 1)), (100, pose("apart"))]
    frames += [(110, it) for it in (pose("apart", -1, 0, hurt), lambda x, y: pose("apart")(x, y) and rgb(INK["w"]))]
    return aseprite((16, 16), frames, [("idle", 0, 1, 0), ("run", 2, 5, 0), ("jump", 6, 6, 0), ("fall", 7, 7, 0), ("hurt", 8, 9, 2)])


def spark():
    def frame(width):
        def color(x, y):
            distance = abs(x - 5.5) / width + abs(y - 5.5) / 6
            return None if distance > 1 else rgb(INK["Y" if distance < 0.45 else "y" if distance < 0.8 else "o"])

        return color

    return aseprite((12, 12), [(130, frame(width)) for width in (5.5, 4, 2)], [("spin", 0, 2, 2)])


def slime():
    tall = "....kkkk.... ..kkllppkk.. .kllppppppk. .klpwkpwkpk. kpppwkpwkppk kppppppppppk kPppppppppPk kPPPPPPPPPPk .kkkkkkkkkk."
    flat = "....kkkkkk.... ..kkllppppkk.. .kllpwkpwkppk. kppppwkpwkpppk kPppppppppppPk kPPPPPPPPPPPPk .kkkkkkkkkkkk."
    return aseprite((16, 16), [(220, drawn(tall, 2, 7)), (220, drawn(flat, 1, 9))], [("crawl", 0, 1, 0)])


def owl():
    body = (
        ".k........k. .kbkkkkkkbk. kbbbbbbbbbbk kbwwwbbwwwbk kbwkwbbwkwbk kbwwwyywwwbk kbbbbyybbbbk "
        "kBbccccccbBk kBbcbccbcbBk kBbccccccbBk .kBcbccbcBk. ..kkkkkkkk.. ...yy..yy..."
    )
    blinking = body.replace("kbwwwbbwwwbk kbwkwbbwkwbk", "kbbbbbbbbbbk kbkkkbbkkkbk")
    return aseprite((16, 16), [(1800, drawn(body, 2, 3)), (140, drawn(blinking, 2, 3))], [("idle", 0, 1, 0)])


def lantern():
    art = (
        ".....kk..... ....kssk.... ..kksssskk.. .kssssssssk. kSSSSSSSSSSk .kkkkkkkkkk. ..ks1111sk.. ..ks1221sk.. "
        "..ks1221sk.. ..ks1111sk.. .kkkkkkkkkk. .kSSSSSSSSk. ..kksssskk.. "
        + "....kSsk.... " * 8
        + "..kkSssskk.. .kSSssssssk."
    )
    frames = [drawn(art.replace("1", rim).replace("2", core), 2, 9) for rim, core in ("kk", "yY", "oy")]
    return aseprite((16, 32), [(160, it) for it in frames], [("dark", 0, 0, 0), ("lit", 1, 2, 0)])


def files():
    images = {
        "tiles": (COLUMNS * TILE, 6 * TILE, lambda x, y: tile(y // TILE * COLUMNS + x // TILE, x % TILE, y % TILE)),
        "sky": (320, 224, sky),
        "hills": (320, 224, hills),
        "pines": (320, 224, pines),
        "cavern": (320, 224, cavern),
    }
    sprites = [(f"lantern/{it.__name__}.aseprite", it()) for it in (fox, spark, slime, owl, lantern)]
    return [(f"lantern/{name}.png", sharp(*image)) for name, image in images.items()] + sprites
