"""The demo's models. Each stands on its origin and faces −Z."""

import math
from random import Random

from glb import Model, Shape, turn

WOOD, PALE_WOOD, DARK_WOOD, RED, INK = 0xD9A05B, 0xF3D3A0, 0x8A5532, 0xE0433A, 0x241B2F


def wave(share, cycles=1):
    return math.sin(math.tau * share * cycles)


def hero():
    """A jointed wooden toy with a mallet."""
    model = Model()
    root = model.node("root")
    torso = Shape().blob((0.62, 0.58, 0.44), WOOD, (0, 0.27, 0), 0.35).blob((0.66, 0.16, 0.52), RED, (0, 0.56, 0), 0.6)
    body = model.node("body", torso, root, (0, 0.46, 0))
    face = Shape().blob((0.72, 0.6, 0.62), PALE_WOOD, (0, 0.29, 0), 0.4).blob((0.2, 0.2, 0.2), RED, (0, 0.64, 0), steps=4)
    for side in (-1, 1):
        face.blob((0.1, 0.18, 0.06), INK, (side * 0.15, 0.31, -0.3), steps=4)
        face.blob((0.1, 0.22, 0.22), DARK_WOOD, (side * 0.37, 0.29, 0), steps=4)
    head = model.node("head", face, body, (0, 0.6, 0))
    scarf = model.node("scarf", Shape().blob((0.22, 0.46, 0.06), RED, (0, -0.2, 0), 0.4, 4), body, (0.12, 0.56, 0.27))
    arms, legs = [], []
    for side, name in ((-1, "left"), (1, "right")):
        arm = Shape().blob((0.17, 0.46, 0.19), PALE_WOOD, (0, -0.18, 0), 0.6, 6)
        if side == 1:
            arm.blob((0.07, 0.07, 0.8), DARK_WOOD, (0, -0.38, -0.28), 0.5, 4)
            arm.blob((0.3, 0.46, 0.3), RED, (0, -0.38, -0.7), 0.4, 6)
        arms.append(model.node(f"{name} arm", arm, body, (side * 0.4, 0.46, 0)))
        leg = Shape().blob((0.2, 0.44, 0.22), PALE_WOOD, (0, -0.18, 0), 0.5, 6)
        leg.blob((0.24, 0.16, 0.34), DARK_WOOD, (0, -0.4, -0.04), 0.5, 6)
        legs.append(model.node(f"{name} leg", leg, root, (side * 0.16, 0.48, 0)))

    def pose(name, seconds, lift, lean, swing, spread, stride, flutter, spin=lambda t: 0, nod=lambda t: 0):
        tracks = [
            (root, "translation", lambda t: [0, lift(t), 0]),
            (root, "rotation", lambda t: turn(lean(t), spin(t))),
            (head, "rotation", lambda t: turn(nod(t))),
            (scarf, "rotation", lambda t: turn(-flutter(t))),
        ]
        for side, arm, leg in zip((-1, 1), arms, legs):
            tracks.append((arm, "rotation", lambda t, side=side: turn(swing(t, side), 0, side * spread(t))))
            tracks.append((leg, "rotation", lambda t, side=side: turn(stride(t, side))))
        model.clip(name, seconds, tracks)

    def held(value):
        return lambda *_: value

    pose("idle", 2, held(0), held(0), lambda t, _: 12 + 5 * wave(t), lambda t: 9 + 3 * wave(t), held(0),
         lambda t: 12 + 7 * wave(t, 2), nod=lambda t: 4 * wave(t))
    pose("run", 0.46, lambda t: 0.1 * abs(wave(t)), held(-10), lambda t, side: 20 - 50 * side * wave(t), held(12),
         lambda t, side: 55 * side * wave(t), lambda t: 70 + 14 * wave(t, 2))
    pose("jump", 0.5, held(0), held(-6), held(25), lambda t: 70 + 8 * wave(t), lambda _, side: 35 * side,
         lambda t: 100 + 15 * wave(t, 2))
    pose("spin", 0.36, lambda t: 0.2 * math.sin(math.pi * t), held(0), held(-70), held(60), lambda _, side: 15 * side,
         held(90), spin=lambda t: 360 * t)
    pose("fall", 0.6, lambda t: 0.5 * math.sin(math.pi * t) + 0.25 * t, lambda t: 88 * t, held(0), lambda t: 80 * t,
         lambda t, side: 12 * side * t, held(0))
    return model


def slime():
    """Nearly white, so that a tint gives it its color."""
    model = Model()
    shape = Shape().blob((1.1, 0.9, 1.1), 0xF2F2F2, (0, 0.45, 0), 0.85, 10).blob((0.3, 0.34, 0.3), 0xF2F2F2, (0, 0.92, 0))
    for side in (-1, 1):
        shape.blob((0.15, 0.26, 0.1), INK, (side * 0.2, 0.56, -0.51), steps=4)
    body = model.node("body", shape, roughness=0.3)

    def squashed(height):
        return [height**-0.5, height, height**-0.5]

    model.clip("idle", 0.9, [(body, "scale", lambda t: squashed(1 + 0.07 * wave(t)))])
    model.clip("crouch", 0.25, [(body, "scale", lambda t: squashed(1 - 0.4 * t))])
    model.clip("leap", 0.5, [(body, "scale", lambda t: squashed(1 + 0.35 * math.sin(math.pi * t**0.5)))])
    model.clip("pop", 0.22, [(body, "scale", lambda t: [1.02 + t - 2 * t**4, 1.01 - t, 1.02 + t - 2 * t**4])])
    return model


def floating(shape, glow):
    model = Model()
    node = model.node("item", shape, roughness=0.25, glow=glow)
    bob = (node, "translation", lambda t: [0, 0.1 * wave(t), 0])
    model.clip("idle", 2, [bob, (node, "rotation", lambda t: turn(y=360 * t))])
    return model


def gem():
    return floating(Shape().lathe([(0, -0.4, 0xFFA51F), (0.34, 0.1, 0xFFD23F), (0.2, 0.3, 0xFFF1A8), (0, 0.3, 0)], 6), 0x9A6A10)


def heart():
    shape = Shape().blob((0.42, 0.42, 0.26), 0xFF4D6D, (-0.15, 0.12, 0)).blob((0.42, 0.42, 0.26), 0xFF4D6D, (0.15, 0.12, 0))
    tip = Shape().lathe([(0, -0.36, 0xFF4D6D), (0.33, 0.02, 0)], 12)
    for start in range(0, len(tip.positions), 3):
        shape.triangle(*[[x, y, z * 0.38] for x, y, z in tip.positions[start : start + 3]], tip.colors[start])
    return floating(shape, 0x80182C)


def still(shape, **material):
    model = Model()
    model.node("shape", shape, **material)
    return model


def island():
    """Its top is flat at height 0, and 1 in radius."""
    grass = [(radius, 0, 0x78B857) for radius in (0.97, 0.76, 0.55, 0.34, 0.15, 0)]
    cliff = [(0.55, -0.9, 0x6B5A66), (0.86, -0.42, 0x8A6B5C), (0.95, -0.2, 0xB08560), (0.98, -0.06, 0x5E9C47)]
    return still(Shape().lathe([*cliff, (1.0, -0.02, 0x8AC862), *grass], 22, random=Random(1), wobble=0.035, mottle=0.07))


def pillar():
    """1 across and 1 high."""
    rings = [(0.56, 0, 0x8E8496), (0.47, 0.5, 0x9D93A3), (0.5, 0.88, 0x5E9C47), (0.54, 0.97, 0x8AC862), (0.48, 1, 0x78B857)]
    return still(Shape().lathe([*rings, (0, 1, 0)], 9, random=Random(2), wobble=0.04, mottle=0.08))


def tree(leaves, seed):
    random = Random(seed)
    shape = Shape().lathe([(0.3, 0, DARK_WOOD), (0.17, 0.5, DARK_WOOD), (0.14, 1.9, 0)], 6)
    for radius, at in ((1.25, (0, 2.6, 0)), (0.85, (0.85, 2.1, 0.2)), (0.8, (-0.75, 2.2, -0.35)), (0.7, (0.1, 3.4, 0.2))):
        rings = [(radius * math.sin(math.pi * i / 4), -0.8 * radius * math.cos(math.pi * i / 4), leaves) for i in range(5)]
        shape.lathe(rings, 7, at, random, 0.12, 0.1)
    return still(shape)


def lantern():
    model = Model()
    stone = Shape().lathe([(0.36, 0, 0x9D93A3), (0.14, 0.2, 0x9D93A3), (0.14, 0.9, 0x9D93A3), (0.34, 1.05, 0x9D93A3), (0, 1.05, 0)], 6)
    model.node("stone", stone.lathe([(0, 1.45, 0x6B5A66), (0.55, 1.45, 0x6B5A66), (0.1, 1.8, 0x6B5A66), (0, 1.95, 0)], 6))
    model.node("light", Shape().lathe([(0.23, 1.05, 0xFFE2A0), (0.23, 1.45, 0)], 6), glow=0xFFC060)
    return model


def raft():
    """3 by 3, with its top at height 0.2."""
    shape = Shape()
    for plank in range(5):
        shape.blob((0.58, 0.4, 3), (WOOD, PALE_WOOD)[plank % 2], (0.6 * plank - 1.2, 0, 0), 0.15, 4)
    for side in (-1, 1):
        shape.blob((3.2, 0.3, 0.3), RED, (0, -0.2, side), 0.3, 4)
    return still(shape)


def flowers():
    """Scattered over the island's top."""
    random, shape = Random(3), Shape()
    for _ in range(110):
        angle, radius = random.uniform(0, math.tau), 12 * math.sqrt(random.uniform(0.05, 1))
        color = random.choice((0xFFFFFF, 0xFFD23F, 0xFF9EC4, 0x4F9440, 0x4F9440, 0x4F9440))
        at = (radius * math.cos(angle), 0, radius * math.sin(angle))
        shape.lathe([(0.11, 0, color), (0, 0.3, 0)] if color == 0x4F9440 else [(0, 0.04, color), (0.1, 0.16, color), (0, 0.19, 0)], 4, at)
    return still(shape)


def files():
    models = {maker.__name__: maker() for maker in (hero, slime, gem, heart, island, pillar, lantern, raft, flowers)}
    models.update(cherry=tree(0xFFB3CE, 4), maple=tree(0xF2763D, 5))
    return [(f"models/{name}.glb", model.glb()) for name, model in models.items()]
