"""The platformer's maps and their tileset, as Tiled writes them."""

import pixels
from pixels import TILE

FOREST = """
................................................................
................................................................
................................................................
................................ooo.............................
................................................................
...............................====.............................
......................o....ooo................o.................
.....................o.o...===...............o.o................
.................oo.....................?.........oo.........L..
..H....A...........................^^.....s.....######>.........
..............<######...#####################...################
#####################~~~#####################~~~################
#####################%%%#####################%%%################
#####################%%%#####################%%%################
"""
CAVE = """
################################################################
################################################################
#########....##########......#########.......#####........######
#####............###............###..........................###
##............................................................##
##.......................o....................ooo.............##
##..............o.......===.....o.............................##
##.............===.............===......??....................##
##.......oo...........................................o....L..##
##.H..A....................................s.........o.o......##
############...===...===...===...===..##########^^####.#########
############..........................################^#########
############^^^^^^^^^^^^^^^^^^^^^^^^^^##########################
################################################################
"""
CLEARING = """
........................
........................
........................
........................
........................
........................
........................
........................
........................
........................
.................<######
########################
########################
########################
"""
STARTER = """
................................
................................
................................
................................
...................ooo..........
...................===..........
..............o.................
.............===..........oo....
#.......................?......#
#.H.....oo.....................#
#................<#####>.......#
################################
################################
################################
"""
TILES = {"<": pixels.SLOPE_UP, ">": pixels.SLOPE_DOWN, "=": pixels.PLANK, "^": pixels.SPIKES, "?": pixels.CRATE, "~": pixels.WATER, "%": pixels.DEEP}
# Each one's class, name and height.
OBJECTS = {"H": ("fox", "fox", 16), "A": ("owl", "owl", 16), "L": ("lantern", "lantern", 32), "o": ("spark", "", 16), "s": ("slime", "", 16)}
DUSK = [("sky", 0), ("hills", 0.2), ("pines", 0.5)]


def tileset():
    def shape(number, points):
        return f' <tile id="{number}"><objectgroup><object id="1" x="0" y="0"><polygon points="{points}"/></object></objectgroup></tile>\n'

    classes = {**dict.fromkeys(range(32), "solid"), pixels.PLANK: "one_way", pixels.SPIKES: "spikes"}
    frames = "".join(f'<frame tileid="{pixels.WATER + step}" duration="160"/>' for step in range(4))
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        f'<tileset version="1.8" name="tiles" tilewidth="{TILE}" tileheight="{TILE}" tilecount="48" columns="{pixels.COLUMNS}">\n'
        ' <image source="tiles.png" width="128" height="96"/>\n'
        + "".join(f' <tile id="{number}" type="{name}"/>\n' for number, name in classes.items())
        + shape(pixels.SLOPE_UP, "0,16 16,0 16,16")
        + shape(pixels.SLOPE_DOWN, "0,0 16,16 0,16")
        + f' <tile id="{pixels.CRATE}" type="crate"><properties><property name="solid" type="bool" value="true"/></properties></tile>\n'
        + f' <tile id="{pixels.WATER}"><animation>{frames}</animation></tile>\n</tileset>\n'
    )


def tiled_map(plan, backdrops, properties=None, is_stone=False, prefabs="lantern/"):
    rows = plan.split()
    width, height = len(rows[0]), len(rows)

    def at(x, y):
        return rows[min(max(y, 0), height - 1)][min(max(x, 0), width - 1)]

    def ground(x, y):
        if at(x, y) != "#":
            return TILES.get(at(x, y), -1)
        sides = [at(x + dx, y + dy) not in "#<>" for dx, dy in ((0, -1), (1, 0), (0, 1), (-1, 0))]
        return 16 * is_stone + sum(is_open << bit for bit, is_open in enumerate(sides))

    def plant(x, y):
        kinds = [pixels.CRYSTAL, pixels.MUSHROOM, -1, -1] if is_stone else [pixels.TUFT, pixels.TUFT, pixels.FLOWER, pixels.MUSHROOM]
        index = int(pixels.speckle(x, y) * 8)
        return kinds[index] if at(x, y) == "." and at(x, y + 1) == "#" and index < 4 else -1

    layers = [
        f'<imagelayer name="{name}" repeatx="1" parallaxx="{factor}" parallaxy="{max(factor, 0.5)}"><image source="{name}.png"/></imagelayer>'
        for name, factor in backdrops
    ]
    for name, tile_at in (("plants", plant), ("ground", ground)):
        cells = ",\n".join(",".join(str(tile_at(x, y) + 1) for x in range(width)) for y in range(height))
        layers.append(f'<layer name="{name}" width="{width}" height="{height}"><data encoding="csv">\n{cells}\n</data></layer>')
    placed = [(x, y, *OBJECTS[at(x, y)]) for x in range(width) for y in range(height) if at(x, y) in OBJECTS]
    objects = ""
    for number, (x, y, kind, name, tall) in enumerate(placed, 1):
        own = "".join(f'<property name="{key}" value="{value}"/>' for key, value in (properties or {}).get(kind, {}).items())
        floor = next(below for below in range(y + 1, height) if at(x, below) == "#") if kind != "spark" else y + 1
        place = f'x="{x * TILE}" y="{floor * TILE - tall}" width="{TILE}" height="{tall}"'
        objects += f'  <object id="{number}" name="{name}" type="{prefabs}{kind}" {place}' + (f"><properties>{own}</properties></object>\n" if own else "/>\n")
    layers.append(f'<objectgroup name="things">\n{objects} </objectgroup>')
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        f'<map version="1.8" orientation="orthogonal" renderorder="right-down" width="{width}" height="{height}" tilewidth="{TILE}" '
        f'tileheight="{TILE}" parallaxoriginx="160" parallaxoriginy="134" nextobjectid="{len(placed) + 1}">\n'
        ' <tileset firstgid="1" source="tiles.tsx"/>\n' + "".join(f" {layer}\n" for layer in layers) + "</map>\n"
    )


def files():
    forest = {"owl": {"script": "lantern/forest.toml"}, "lantern": {"next": "lantern-cave"}}
    cave = {"owl": {"script": "lantern/cave.toml"}, "lantern": {"next": "lantern-end"}}
    texts = {
        "lantern/tiles.tsx": tileset(),
        "lantern/forest.tmx": tiled_map(FOREST, DUSK, forest),
        "lantern/cave.tmx": tiled_map(CAVE, [("cavern", 0.4)], cave, is_stone=True),
        "lantern/clearing.tmx": tiled_map(CLEARING, DUSK),
        "../host/crates/project/templates/2d/level.tmx": tiled_map(STARTER, DUSK, prefabs=""),
    }
    return [(path, text.encode()) for path, text in texts.items()]
