"""Shapes with vertex colors, and a writer for binary glTF."""

import json
import math
import struct


def linear(color):
    """From 0xRRGGBB in sRGB."""
    parts = [(color >> shift & 255) / 255 for shift in (16, 8, 0)]
    return [part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in parts]


def unit(vector):
    length = math.hypot(*vector) or 1
    return [part / length for part in vector]


def turn(x=0, y=0, z=0):
    """A quaternion from degrees, composed Y·X·Z."""
    (sx, cx), (sy, cy), (sz, cz) = [(math.sin(math.radians(a) / 2), math.cos(math.radians(a) / 2)) for a in (x, y, z)]
    return [
        cy * sx * cz + sy * cx * sz,
        sy * cx * cz - cy * sx * sz,
        cy * cx * sz - sy * sx * cz,
        cy * cx * cz + sy * sx * sz,
    ]


class Shape:
    def __init__(self):
        self.positions, self.normals, self.colors, self.indices = [], [], [], []

    def blob(self, size, color, at=(0, 0, 0), roundness=1.0, steps=8):
        """An ellipsoid at a roundness of 1, and nearly a box toward 0."""

        def bent(value, power):
            return math.copysign(abs(value) ** power, value) if abs(value) > 1e-9 else 0

        first, around = len(self.positions), 2 * steps
        for row in range(steps + 1):
            up = math.pi * (row / steps - 0.5)
            for column in range(around):
                angle = math.tau * column / around
                ray = (math.cos(up) * math.cos(angle), math.sin(up), math.cos(up) * math.sin(angle))
                self.positions.append([at[i] + size[i] / 2 * bent(ray[i], roundness) for i in range(3)])
                self.normals.append(unit([bent(ray[i], 2 - roundness) / size[i] for i in range(3)]))
                self.colors.append(linear(color))
        for row in range(steps):
            for column in range(around):
                a, b = first + row * around + column, first + row * around + (column + 1) % around
                self.indices += [a, a + around, b, b, a + around, b + around]
        return self

    def triangle(self, a, b, c, color):
        u, v = [[q[i] - a[i] for i in range(3)] for q in (b, c)]
        normal = [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]]
        if math.hypot(*normal) > 1e-9:
            self.indices += range(len(self.positions), len(self.positions) + 3)
            self.positions += [a, b, c]
            self.normals += [unit(normal)] * 3
            self.colors += [color] * 3

    def box(self, size, color, at=(0, 0, 0), shade=1.0, bevel=0.0):
        """Without a bottom. `bevel` draws its top in."""
        tint = [min(part * shade, 1) for part in linear(color)]
        signs = ((-1, -1), (-1, 1), (1, 1), (1, -1))
        low, high = [
            [[at[0] + x * (size[0] / 2 - inset), at[1] + y * size[1] / 2, at[2] + z * (size[2] / 2 - inset)] for x, z in signs]
            for y, inset in ((-1, 0), (1, bevel))
        ]
        for a, b, c, d in [high] + [(low[i - 1], low[i], high[i], high[i - 1]) for i in range(4)]:
            self.triangle(a, b, c, tint)
            self.triangle(a, c, d, tint)
        return self

    def lathe(self, rings, sides, at=(0, 0, 0), random=None, wobble=0.0, mottle=0.0):
        """Flat faces through rings of (radius, height, color) from the bottom up. A color is that of the band above."""

        def noise(amount):
            return 1 + (random.uniform(-amount, amount) if amount else 0)

        def point(radius, height, side):
            angle, radius = math.tau * side / sides, radius * noise(wobble)
            return [at[0] + radius * math.cos(angle), at[1] + height, at[2] + radius * math.sin(angle)]

        points = [[point(radius, height, side) for side in range(sides)] for radius, height, _ in rings]
        for low, high, (_, _, color) in zip(points, points[1:], rings):
            for side in range(sides):
                after = (side + 1) % sides
                for corners in ((low[side], high[side], low[after]), (low[after], high[side], high[after])):
                    shade = noise(mottle)
                    self.triangle(*corners, [min(part * shade, 1) for part in linear(color)])
        return self


class Model:
    def __init__(self):
        self.bytes, self.meshes = bytearray(), {}
        lists = ("nodes", "meshes", "materials", "animations", "accessors", "bufferViews")
        self.json = {"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": []}], **{key: [] for key in lists}}

    def node(self, name, shape=None, parent=None, at=(0, 0, 0), roughness=0.85, glow=0x000000, metallic=0, **more):
        """Nodes that are given the same shape share its mesh. `more` holds other keys of a glTF node."""
        node = {"name": name, "translation": list(at), **more}
        if shape in self.meshes:
            node["mesh"] = self.meshes[shape]
        elif shape:
            surface = {"metallicFactor": metallic, "roughnessFactor": roughness}
            material = {"pbrMetallicRoughness": surface, "emissiveFactor": linear(glow)}
            if material not in self.json["materials"]:
                self.json["materials"].append(material)
            columns = {"POSITION": shape.positions, "NORMAL": shape.normals, "COLOR_0": shape.colors}
            primitive = {
                "attributes": {key: self._accessor(rows) for key, rows in columns.items()},
                "indices": self._accessor([[index] for index in shape.indices], "H"),
                "material": self.json["materials"].index(material),
            }
            node["mesh"] = self.meshes[shape] = self._add("meshes", {"primitives": [primitive]})
        index = self._add("nodes", node)
        if parent is None:
            self.json["scenes"][0]["nodes"].append(index)
        else:
            self.json["nodes"][parent].setdefault("children", []).append(index)
        return index

    def clip(self, name, seconds, tracks, keys=16):
        """Each track is a node, a property, and a function from the share of the clip that has passed to a value."""
        shares = [key / keys for key in range(keys + 1)]
        times = self._accessor([[share * seconds] for share in shares])
        samplers = [{"input": times, "output": self._accessor([value(s) for s in shares])} for _, _, value in tracks]
        channels = [{"sampler": i, "target": {"node": node, "path": path}} for i, (node, path, _) in enumerate(tracks)]
        self._add("animations", {"name": name, "samplers": samplers, "channels": channels})

    def glb(self):
        self.json["buffers"] = [{"byteLength": len(self.bytes)}]
        text = json.dumps({key: value for key, value in self.json.items() if value != []}, separators=",:").encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(self.bytes), b"BIN\0")
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks) + len(self.bytes)) + chunks + self.bytes

    def _accessor(self, rows, code="f"):
        width = len(rows[0])
        packed = b"".join(struct.pack(f"<{width}{code}", *row) for row in rows)
        view = self._add("bufferViews", {"buffer": 0, "byteOffset": len(self.bytes), "byteLength": len(packed)})
        self.bytes += packed + b"\0" * (-len(packed) % 4)
        columns = list(zip(*struct.iter_unpack(f"<{width}{code}", packed)))
        kind = {"componentType": 5126 if code == "f" else 5123, "type": "SCALAR" if width == 1 else f"VEC{width}"}
        bounds = {"min": [min(column) for column in columns], "max": [max(column) for column in columns]}
        return self._add("accessors", {"bufferView": view, "count": len(rows), **kind, **bounds})

    def _add(self, key, item):
        self.json[key].append(item)
        return len(self.json[key]) - 1
