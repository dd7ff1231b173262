"""`rules`: a baseline that finds only what has a fixed shape, and so no name, place or age."""
