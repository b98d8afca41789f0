"""The cellar: a whole level in one model, whose `extras` are components, as custom properties from Blender would be."""

import math
from random import Random

from glb import Model, Shape, turn

# A cell is 2 by 2. `#` is a wall, `t` a wall with a torch on its south side, `_` a low wall, `O` a pillar, `D` a door,
# `b` barrels, `c` crystals, `s` a slime, `g` a gem and `$` the treasure.
PLAN = """
##t###t##t###
#c  s #b $ b#
#  O  D  s  #
#s   g#c   c#
###D###t#####
#b   s    gb#
# O ___   O #
#c         c#
#___     ___#
####_____####
""".split("\n")[1:-1]
STONE, MORTAR, FLAGSTONE, WOOD, IRON, GOLD = 0x9A8F96, 0x2E2833, 0x8A8490, 0x9A6238, 0x4A4650, 0xFFC640


def collider(width, height, depth):
    return {"physics.Collider": {"size": [width, height, depth], "offset": [0, height / 2, 0]}}


def wall(courses, random):
    shape = Shape().box((1.9, courses * 0.5 - 0.06, 1.9), MORTAR, (0, courses * 0.25 - 0.03, 0))
    for course in range(courses):
        widths = ((1, 1), (0.5, 1, 0.5))[course % 2], ((0.5, 1, 0.5), (1, 1))[course % 2]
        for i, width in enumerate(widths[0]):
            for j, depth in enumerate(widths[1]):
                at = (sum(widths[0][:i]) + width / 2 - 1, course * 0.5 + 0.25, sum(widths[1][:j]) + depth / 2 - 1)
                shape.box((width - 0.03, 0.46, depth - 0.03), STONE, at, random.uniform(0.65, 1.1), 0.03)
    return shape


def floor(random):
    shape = Shape().box((2, 0.1, 2), MORTAR, (0, -0.1, 0))
    for x in (-0.5, 0.5):
        for z in (-0.5, 0.5):
            shape.box((0.98, 0.1, 0.98), FLAGSTONE, (x, -0.05, z), random.uniform(0.7, 1.05), 0.04)
    return shape


def door():
    """It turns about its origin."""
    shape = Shape()
    for plank in range(5):
        shape.box((0.38, 2.3, 0.14), WOOD, (0.2 + 0.4 * plank, 1.15, 0), (1, 0.75)[plank % 2])
    for height in (0.5, 1.8):
        shape.box((1.96, 0.16, 0.2), IRON, (1, height, 0))
    return shape.blob((0.2, 0.2, 0.4), GOLD, (1.7, 1.3, 0), steps=4)


def treasure(random):
    shape = Shape().lathe([(1.1, 0, GOLD), (0.7, 0.25, GOLD), (0, 0.5, 0)], 12, random=random, wobble=0.12, mottle=0.2)
    cup = [(0.3, 0.4), (0.08, 0.6), (0.08, 0.9), (0.36, 1.15), (0.42, 1.55), (0.34, 1.55), (0, 1.1)]
    return shape.lathe([(radius, height, GOLD) for radius, height in cup], 12)


def crystals(random):
    shape = Shape()
    for _ in range(7):
        height, at = random.uniform(0.5, 1.5), (random.uniform(-0.4, 0.4), 0, random.uniform(-0.4, 0.4))
        shape.lathe([(0.1, 0, 0x1C78C8), (0.17, height * 0.75, 0x7FE0FF), (0, height, 0)], 5, at, random, 0.1, 0.4)
    return shape


def level():
    model, random = Model(), Random(6)
    width, depth = 2 * len(PLAN[0]), 2 * len(PLAN)
    ground = {"physics.Collider": {"size": [width, 1, depth], "offset": [0, -0.5, 0]}}
    groups = {name: model.node(name, extras=ground if name == "floor" else {}) for name in ("floor", "walls", "props")}
    walls, floors, low = [wall(5, random) for _ in range(3)], [floor(random) for _ in range(3)], wall(2, random)
    column = [(0.7, 0), (0.7, 0.3), (0.48, 0.45), (0.44, 2.3), (0.62, 2.5), (0.62, 2.7), (0, 2.7)]
    pillar = Shape().lathe([(radius, height, STONE) for radius, height in column], 8, random=random, mottle=0.12)
    staves = [(0.38, 0, WOOD), (0.44, 0.2, IRON), (0.46, 0.3, WOOD), (0.46, 0.75, IRON), (0.44, 0.85, WOOD), (0.38, 1.05, 0x7A4A2A)]
    barrel = Shape().lathe([*staves, (0, 1, 0)], 10, random=random, mottle=0.15)
    bracket = Shape().lathe([(0.03, -0.7, WOOD), (0.08, -0.25, IRON), (0.17, -0.1, IRON), (0, -0.1, 0)], 6)
    bracket.box((0.08, 0.08, 0.5), IRON, (0, -0.45, -0.25))
    # With its prongs it encloses the light, and so does not shade it.
    for x, z in ((-0.15, 0), (0.15, 0), (0, -0.15), (0, 0.15)):
        bracket.box((0.04, 0.24, 0.04), IRON, (x, 0, z))
    flame = Shape().lathe([(0, -0.14, 0xFF7020), (0.16, 0.04, 0xFFB040), (0, 0.46, 0)], 6)
    leaf, cluster, plan = door(), crystals(random), Shape()

    def torch(parent, at):
        fire = {"Material.emission": "#ff8c30", "Material.emission_intensity": 9, "cellar.Flicker": {"intensity": 2.6}}
        light = {"PointLight": {"color": "#ffa050", "range": 9}, "SoundEmitter": {"near": 1.5, "far": 12}}
        sound = {"Sound": {"path": "sounds/fire.wav", "looping": True, "volume": 0.5}}
        model.node("flame", flame, model.node("torch", bracket, parent, at), extras={**fire, **light, **sound})

    for row, line in enumerate(PLAN):
        for column, sign in enumerate(line):
            x, z = 2 * column + 1 - width / 2, 2 * row + 1 - depth / 2
            at, props = (x, 0, z), groups["props"]
            if sign in "#t_":
                # The walls that are nearest to the camera are cut down, but stop the player all the same.
                is_low = sign == "_" or row == len(PLAN) - 1
                solid = collider(2, 1 if is_low and row < len(PLAN) - 2 else 9, 2)
                node = model.node("wall", low if is_low else random.choice(walls), groups["walls"], at, extras=solid)
                if sign == "t":
                    torch(node, (0, 1.9, 1.5))
                continue
            model.node("flagstones", random.choice(floors), groups["floor"], at, 0.55, rotation=turn(y=90 * random.randrange(4)))
            plan.box((2, 0.1, 2), {"D": 0xC88040, "O": 0x4A4458, "$": GOLD}.get(sign, 0x8A84A0), at)
            if sign == "D":
                is_across = line[column - 1] == "#"
                hinge = (x - 1, 0, z + 0.8) if is_across else (x, 0, z - 0.9)
                extras = {"physics.Collider.shape": "mesh", "physics.RigidBody.kind": "kinematic", "cellar.Door.opener": "player"}
                model.node("door" if is_across else "inner door", leaf, props, hinge, rotation=turn(y=0 if is_across else -90), extras=extras)
            elif sign == "O":
                torch(model.node("pillar", pillar, props, at, extras=collider(1, 2.7, 1)), (0, 2.1, 0.95))
            elif sign == "b":
                for dx, dz in ((-0.45, -0.4), (0.5, -0.3), (0, 0.5)):
                    body = {"physics.Collider.shape": "mesh", "physics.RigidBody": {"mass": 2}}
                    model.node("barrel", barrel, props, (x + dx, 0.01, z + dz), extras=body)
            elif sign == "c":
                glow = {"Material": {"emission": "#20a0ff", "emission_intensity": 1.6}, **collider(1, 1.4, 1)}
                node = model.node("crystals", cluster, props, at, 0.25, rotation=turn(y=random.uniform(0, 360)), extras=glow)
                model.node("glow", None, node, (0, 1.8, 0), extras={"PointLight": {"color": "#40a8ff", "intensity": 1.8, "range": 6}})
            elif sign == "$":
                sensor = {"physics.Collider": {"shape": "sphere", "radius": 1.1, "sensor": True}, "cellar.Treasure.finder": "player"}
                model.node("treasure", treasure(random), props, at, 0.3, metallic=1, extras=sensor)
            elif sign in "sg":
                name, height = ("prowler", 0.1) if sign == "s" else ("gem", 0.7)
                model.node(name, None, props, (x, height, z), extras={"prefab": name})
    model.node("map", plan, extras={"RenderGroups.mask": 2, "Material.unlit": True})
    return model


def vault():
    """A panorama in the Radiance format: dim and blue, with a ring of torches for metal to reflect."""
    pixels = bytearray(b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 32 +X 64\n")
    for y in range(32):
        for x in range(64):
            above, fire = max(1 - y / 20, 0), math.exp(-((x % 16 - 8) ** 2 + (y - 12) ** 2) / 2)
            color = [0.02 + 0.09 * above + 3 * fire, 0.02 + 0.12 * above + 1.5 * fire, 0.035 + 0.27 * above + 0.5 * fire]
            exponent = math.frexp(max(color))[1]
            pixels += bytes([int(part * 256 / 2**exponent) for part in color] + [exponent + 128])
    return bytes(pixels)


def files():
    return [("models/cellar.glb", level().glb()), ("images/vault.hdr", vault())]
