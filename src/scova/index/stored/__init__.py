"""The stored form of a segment's body. Each module has one structure's layout, its writer and its reader."""
