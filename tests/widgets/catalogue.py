"""Find every widget in the package: each public function annotated to return an Explorer."""

import importlib
import inspect
import pkgutil

import banditlab.widgets
from banditlab.widgets import Explorer


def module_names():
    return [
        module.name
        for module in pkgutil.walk_packages(banditlab.widgets.__path__, "banditlab.widgets.")
    ]


def makers(module_name):
    """Return the widget-making functions of one module, by name."""
    module = importlib.import_module(module_name)
    return {
        name: function
        for name, function in inspect.getmembers(module, inspect.isfunction)
        if function.__module__ == module.__name__
        and not name.startswith("_")
        and function.__annotations__.get("return") is Explorer
    }
