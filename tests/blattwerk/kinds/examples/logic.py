from sympy import Equivalent, Implies, Xor, symbols

from blattwerk import Exercise

exercise = Exercise()
A, B, C = symbols("a b c")


@exercise.logic(symbols=[A, B, C])
def equivalent():
    return Equivalent(Implies(A, B), Xor(B, C))


@exercise.logic(symbols=[A, B, C], form="cnf")
def clauses():
    return Implies(A, B & ~C)


@exercise.logic(symbols=[A, B, C], form="minimal")
def shortest():
    return (A & B) | (A & ~B) | (B & C)


@exercise.logic(symbols=[A, B], form="canonical_dnf")
def minterms():
    return A | B
