"""From the tree of an answer to the shape that a part expects: a grid, a set, a relation, options."""
