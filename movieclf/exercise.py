"""The film exercise's data: fight scenes, kiss scenes and the genre."""

GENRES = ("Action", "Love story")
COLUMNS = ("fights", "kisses")

EXAMPLE_FILMS = ((105, 15, "Action"), (5, 85, "Love story"))
TEST_FILMS = (
    (78, 15, "Action"),
    (57, 21, "Action"),
    (14, 37, "Love story"),
    (31, 87, "Love story"),
    (23, 65, "Love story"),
    (26, 73, "Love story"),
)
