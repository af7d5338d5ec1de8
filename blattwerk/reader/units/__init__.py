"""Units of measurement: how they are spelt, their token in a term, and converting between them."""
