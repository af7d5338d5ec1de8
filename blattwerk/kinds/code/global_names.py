"""Which global names a piece of Python relies on."""

import ast
from collections.abc import Iterator

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def global_uses(node: ast.AST, local: frozenset[str] = frozenset()) -> Iterator[str]:
    """Yield each global name that is read, with the attributes that follow it, as in `np.linalg.inv`."""
    if isinstance(node, _FUNCTIONS):
        local |= _stored(node)
    elif isinstance(node, _COMPREHENSIONS):
        local = local.union(*(_stored(each.target) for each in node.generators))
    if (name := dotted(node)) is None:
        for child in ast.iter_child_nodes(node):
            yield from global_uses(child, local)
    elif name.partition(".")[0] not in local:
        yield name


def dotted(node: ast.AST) -> str | None:
    """Spell a name that is read, or a chain of attributes on one. None for any other node."""
    match node:
        case ast.Name(id=name, ctx=ast.Load()):
            return name
        case ast.Attribute(value=owner, attr=attribute) if base := dotted(owner):
            return f"{base}.{attribute}"
    return None


def _stored(scope: ast.AST) -> set[str]:
    """The names that a function binds for itself, apart from those that it imports."""
    names = set()
    for node in ast.walk(scope):
        match node:
            case ast.Name(id=name, ctx=ast.Store()) | ast.arg(arg=name):
                names.add(name)
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name) if node is not scope:
                names.add(name)
    return names


def imported(node: ast.AST) -> dict[str, str]:
    """What each name that an import statement binds stands for. Empty for any other node."""
    if isinstance(node, ast.ImportFrom):
        return {each.asname or each.name: f"{node.module or ''}.{each.name}" for each in node.names}
    if isinstance(node, ast.Import):
        tops = ((each, each.name.partition(".")[0]) for each in node.names)
        return {each.asname or top: each.name if each.asname else top for each, top in tops}
    return {}
