"""What a statement at the top level of a learner's file would do, told without running it."""

import ast

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_SCOPES = (*_DEFINITIONS, ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def apart(statement: ast.stmt) -> list[ast.stmt]:
    """So that `import numpy, pandas` gives numpy where there is no pandas."""
    if isinstance(statement, ast.Import):
        return [ast.copy_location(ast.Import([name]), statement) for name in statement.names]
    return [statement]


def is_blank(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.FunctionDef) and all(
        isinstance(line, ast.Pass)
        or (isinstance(line, ast.Raise) and "NotImplemented" in ast.unparse(line))
        or (isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant))
        for line in statement.body
    )


def sets_the_scene(statement: ast.stmt) -> bool:
    """There is no telling which names depend on `import *`, or on a change to `sys.path`."""
    if isinstance(statement, ast.ImportFrom):
        return statement.names[0].name == "*"
    return isinstance(statement, ast.Expr) and ast.unparse(statement).startswith("sys.path.")


def names_set(statement: ast.stmt) -> set[str]:
    """None for a statement with a loop in it: that is where a script trains."""
    names, waiting = set(), list[ast.AST]([statement])
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.For | ast.While):
            return set()
        if isinstance(node, _DEFINITIONS):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(getattr(node, "ctx", None), ast.Store):
            target = node
            while isinstance(target, ast.Attribute | ast.Subscript):  # as in Network.backprop = f
                target = target.value
            if isinstance(target, ast.Name):
                names.add(target.id)
        if not isinstance(node, _SCOPES):
            waiting += ast.iter_child_nodes(node)
    return names
