"""The benchmarks and recipes are seldom run, so a name that has moved must be noticed here."""

import ast
import os
from importlib import import_module
from inspect import ismodule
from unittest import mock

import pytest
from places import ROOT

pytestmark = pytest.mark.slow

OURS = ("unsee", "benchmarks", "recipes")
SCRIPTS = sorted(path for folder in OURS[1:] for path in (ROOT / folder).rglob("*.py"))


def missing_names(tree, names):
    """Each `module.name` in the code that one of our modules does not have."""
    for node in ast.walk(tree):
        match node:
            case ast.Attribute(ast.Name(name), attribute) if ismodule(module := names.get(name)):
                if module.__name__.startswith(OURS) and not hasattr(module, attribute):
                    yield f"{name}.{attribute}"


def programs(tree):
    """The strings that are run as programs and import from unsee."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and "\nfrom unsee" in str(node.value):
            yield ast.parse(node.value)


@pytest.mark.parametrize("path", SCRIPTS, ids=lambda path: path.relative_to(ROOT).as_posix())
def test_a_script_imports_and_uses_names_that_exist(path):
    name = ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    try:
        with mock.patch.dict(os.environ):  # benchmarks.sets says where the models are
            module = import_module(name)
    except ModuleNotFoundError as error:
        if error.name.startswith(OURS):
            raise
        pytest.skip(f"needs {error.name}")
    tree = ast.parse(path.read_text("utf-8"))
    assert not list(missing_names(tree, vars(module)))
    for program in programs(tree):
        imports, names = [one for one in program.body if isinstance(one, ast.ImportFrom)], {}
        exec(compile(ast.Module(imports, []), path, "exec"), names)
        assert not list(missing_names(program, names))
