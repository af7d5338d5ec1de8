"""`python -m blattwerk` is the `blattwerk` command."""

from blattwerk.cli import main

if __name__ == "__main__":
    main()
