"""Opening nbgrader's gradebook for SQL. Importing nbgrader itself would take most of an export's time."""

import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from blattwerk.errors import BlattwerkError

# Runs a statement with :named values, and returns its rows.
Sql = Callable[[str, Mapping[str, Any]], list[Any]]

REVISION = "e43177bfe90b"  # of the tables in gradebook.sql


@contextmanager
def gradebook_file(path: Path, course_id: str) -> Iterator[Sql]:
    """One transaction in a gradebook, which is made if there is none."""
    try:
        if not path.exists() or not path.stat().st_size:
            _create(path, course_id)
        with closing(sqlite3.connect(path)) as connection, connection:
            yield lambda statement, values: connection.execute(statement, values).fetchall()
    except sqlite3.Error as error:
        raise BlattwerkError(f"nbgrader's gradebook {path} cannot be written: {error}.") from error


@contextmanager
def gradebook_session(book: Any) -> Iterator[Sql]:
    """One transaction in nbgrader's open `Gradebook`, whatever database it uses."""
    from sqlalchemy import text

    def run(statement: str, values: Mapping[str, Any]) -> list[Any]:
        result = book.db.execute(text(statement), dict(values))
        return list(result) if result.returns_rows else []

    yield run
    book.db.commit()


def _create(path: Path, course_id: str) -> None:
    if _has_newer_tables():
        _let_nbgrader_create(f"sqlite:///{path}", course_id)
        return
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript((files(__package__) / "gradebook.sql").read_text(encoding="utf-8"))


def _has_newer_tables() -> bool:
    """Whether the installed nbgrader's last migration is another, since a later one names its forerunner."""
    spec = find_spec("nbgrader")
    migrations = Path(spec.origin).parent.glob("alembic/versions/*.py") if spec and spec.origin else ()
    return sum(REVISION.encode() in path.read_bytes() for path in migrations) != 1


def _let_nbgrader_create(url: str, course_id: str) -> None:
    from alembic.migration import MigrationContext
    from alembic.script import ScriptDirectory
    from nbgrader import api, dbutil
    from sqlalchemy import NullPool, create_engine

    # Left to itself, nbgrader asks the `alembic` command, which takes seconds and may not be on PATH.
    with create_engine(url, poolclass=NullPool).begin() as connection:
        MigrationContext.configure(connection).stamp(ScriptDirectory(dbutil.ALEMBIC_DIR), "head")
    api.Gradebook(url, course_id).close()
