"""The seven weights of a level."""

NAMES = (
    "face_extrude",
    "edge_extrude",
    "vertex_extrude",
    "edge_blend",
    "vertex_blend",
    "face_slide",
    "face_blend",
)
# These tell a quad's corners apart by how they were made, so they do nothing on the first level.
AFTER_FIRST_LEVEL = ("face_slide", "face_blend")

MAX_WEIGHT = 100.0
MAX_LEVELS = 12
MAX_SETS = 8
