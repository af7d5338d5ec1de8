"""The local page on which a TA settles what needs a person."""
