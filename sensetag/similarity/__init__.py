"""Word sense disambiguation and cross-level similarity."""
