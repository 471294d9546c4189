# SPDX-License-Identifier: MIT
"""The frames that the study measures, by the names that its tables use."""

from runner import Run

MODELS = "/usr/share/assimp/models"

PAVILION = Run(("--scene", "pavilion"))
SPIDER = Run((f"{MODELS}/OBJ/spider.obj",))
ENGINE = Run((f"{MODELS}/glTF2/2CylinderEngine-glTF-Binary/2CylinderEngine.glb",))
TERRAIN = Run(("--scene", "terrain"))
DUCK = Run((f"{MODELS}/Collada/duck.dae",))
TRUCK = Run((f"{MODELS}/glTF/CesiumMilkTruck/CesiumMilkTruck.gltf",))
HOUSE = Run((f"{MODELS}/IFC/AC14-FZK-Haus.ifc",))

# The defaults were tuned on these, and on nothing in HELD_OUT.
MAIN = {"pavilion": PAVILION, "spider": SPIDER, "engine": ENGINE, "terrain": TERRAIN}
HELD_OUT = {
    "duck, 1920x1080": DUCK.options("--size 1920x1080"),
    "duck, 640x360": DUCK.options("--size 640x360"),
    "truck, 1024x768": TRUCK.options("--size 1024x768"),
    "house, 1024x768": HOUSE.options("--size 1024x768"),
}
TEXTURED = {"pavilion": PAVILION, "spider": SPIDER, "truck": TRUCK, "terrain": TERRAIN}
