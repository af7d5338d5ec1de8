"""Code that runs in a student's own Python, where Blattwerk is not installed.

Each handed-out notebook carries these modules, joined into one by `generator/render/notebook_setup.py`. The
grader imports the same modules, so both sides split a cell and encode a value alike. Therefore they

- hold only what cannot wait for the grader, since a lecturer has to be able to read all of it;
- run on Python 3.9, and import only the standard library, each other and `blattwerk.variables`;
- import each other with `from … import name`, and share one set of top-level names.
"""
