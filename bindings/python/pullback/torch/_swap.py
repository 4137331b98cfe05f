"""Changes the class of modules in place, which keeps their parameters, hooks and references."""

from collections.abc import Container
from typing import Any, TypeVar

from torch import nn
from torch.nn.utils import parametrize

Model = TypeVar("Model", bound=nn.Module)


def swap_classes(model: nn.Module, old: Container[type], new: type[nn.Module]) -> list[Any]:
    """Returns the modules that changed. Subclasses do not, since they may compute otherwise."""
    swapped = []
    for module in model.modules():
        if parametrize.type_before_parametrizations(module) not in old:
            continue
        if parametrize.is_parametrized(module):  # Its properties are on a class made for it.
            module.__class__ = type(f"Parametrized{new.__name__}", (new,), dict(vars(type(module))))
        else:
            module.__class__ = new
        swapped.append(module)
    return swapped
