"""Finding a point that meets some conditions, or showing that there is none."""
