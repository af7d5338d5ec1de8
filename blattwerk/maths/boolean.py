"""Truth tables of propositional logic as bits, and the shortest normal forms that have them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, reduce
from itertools import product
from operator import and_, or_, xor

Term = tuple[bool | None, ...]  # a conjunction: for each variable its value, or None if it does not occur


@dataclass(frozen=True)
class TruthTables:
    """Builds truth tables over `size` variables as integers.

    Bit r of a table is its value in row r, and bit i of r is the value of variable i in that row.
    """

    size: int

    @property
    def always(self) -> int:
        return (1 << (1 << self.size)) - 1

    def column(self, variable: int) -> int:
        run = 1 << variable
        return self.always // ((1 << run) + 1) << run

    def connect(self, name: str, tables: Sequence[int]) -> int:
        every, some = reduce(and_, tables), reduce(or_, tables)
        return (
            self.always
            & {
                "and": every,
                "or": some,
                "not": ~every,
                "nand": ~every,
                "nor": ~some,
                "xor": reduce(xor, tables),
                "implies": ~tables[0] | tables[-1],
                "iff": every | ~some,
            }[name]
        )

    def of_term(self, term: Term) -> int:
        literals = ((i, value) for i, value in enumerate(term) if value is not None)
        return reduce(
            and_, (self.column(i) if value else ~self.column(i) for i, value in literals), self.always
        )


def minterms(table: int, size: int) -> tuple[Term, ...]:
    """The terms of the canonical disjunctive normal form."""
    terms = product((False, True), repeat=size)
    return tuple(term for term in terms if table & TruthTables(size).of_term(term))


def count_literals(terms: Sequence[Term]) -> int:
    return sum(value is not None for term in terms for value in term)


@lru_cache(maxsize=1024)
def shortest_cover(table: int, size: int) -> tuple[Term, ...]:
    """The disjunctive normal form with the fewest terms, and among those the fewest literals."""
    primes = _prime_implicants(table, size)

    @cache
    def cover(rows: int) -> tuple[Term, ...]:
        if not rows:
            return ()
        first = rows & -rows
        ways = ((term, *cover(rows & ~covered)) for term, covered in primes.items() if covered & first)
        return min(ways, key=lambda terms: (len(terms), count_literals(terms)))

    return cover(table)


def _prime_implicants(table: int, size: int) -> dict[Term, int]:
    """The terms that imply the table and cannot lose a literal, each with its own table."""
    terms = {term: TruthTables(size).of_term(term) for term in product((True, False, None), repeat=size)}
    implicants = {term: rows for term, rows in terms.items() if not rows & ~table}

    def is_prime(term: Term) -> bool:
        shorter = ((*term[:i], None, *term[i + 1 :]) for i in range(size) if term[i] is not None)
        return not any(each in implicants for each in shorter)

    return {term: rows for term, rows in implicants.items() if is_prime(term)}
