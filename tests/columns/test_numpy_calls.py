"""Does the source avoid calls that the newest NumPy warns of? The oldest Python cannot install that one."""

import ast

from support.manual import ROOT


def is_python_number(node):
    if isinstance(node, ast.UnaryOp | ast.BinOp):
        return all(is_python_number(it) for it in ast.iter_child_nodes(node) if isinstance(it, ast.expr))
    return isinstance(node, ast.Constant) or (isinstance(node, ast.Call) and ast.unparse(node.func) == "len")


def bare_numbers(source):
    calls = [it for it in ast.walk(ast.parse(source)) if isinstance(it, ast.Call)]
    return [it for call in calls if ast.unparse(call.func) == "np.append" for it in call.args if is_python_number(it)]


def test_a_number_is_appended_as_a_list_so_that_the_result_keeps_its_type():
    assert len(bare_numbers("np.append(0, a), np.append(a, len(a) - 1), np.append([0], a + 1)")) == 2
    paths = ROOT.glob("src/**/*.py")
    assert [f"{path}:{it.lineno}" for path in paths for it in bare_numbers(path.read_text("utf-8"))] == []
