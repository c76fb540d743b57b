"""One seeded experiment a file. Each has a QUESTION, its SIZES, `measure(lab)` and `draw(table, ax)`."""
