"""Functions that a lower layer calls and a higher layer provides.

A `Sentence` draws itself in a notebook and turns into a `TokenList`, but the code for both is built
on `Sentence`. So the package's `__init__`, which stands above every layer, registers that code.
"""

from collections.abc import Callable
from importlib import import_module
from typing import Any

_MODULES: dict[str, str] = {}


def register_hook(function: str, module: str) -> None:
    """Say which module provides `function`. The module is imported on first use."""
    _MODULES[function] = module


def hook(function: str) -> Callable[..., Any]:
    """Return the function that was registered under this name."""
    provided: Callable[..., Any] = getattr(import_module(_MODULES[function]), function)
    return provided
