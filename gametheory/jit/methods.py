"""Let kernels call the methods of a NamedTuple, so that one source runs both compiled and as Python."""

import functools
import inspect
import itertools
from collections.abc import Callable
from typing import Any, TypeVar

from numba import types
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr
from numba.extending import lower_builtin

from gametheory.jit.kernel import allocating_helper, is_ours

Class = TypeVar("Class", bound=type)

_METHODS: dict[tuple[type, str], Callable[..., Any]] = {}
_definitions = itertools.count(1)


def compile_methods(cls: Class) -> Class:
    """Make each method of the NamedTuple `cls` callable from kernels. It is compiled only if it is called."""
    if not is_ours(cls):
        # Numba knows a NamedTuple by its name, so a redefined one would keep its old methods.
        shown = cls.__name__
        cls.__name__ = f"{shown}_{next(_definitions)}"
        if cls.__repr__.__module__ == "collections":
            plain = cls.__repr__
            cls.__repr__ = lambda self: shown + plain(self).removeprefix(cls.__name__)  # type: ignore[assignment,misc,call-arg]
    for name, member in vars(cls).items():
        if inspect.isfunction(member) and not name.startswith(("__", "_repr")):
            _METHODS[cls, name] = allocating_helper(member)
            _lower_calls_to(name)
    return cls


# Numba's overload_method would claim the name on every NamedTuple, hide fields of that name, and
# allow it only one number of arguments.
@infer_getattr
class _Methods(AttributeTemplate):
    key = types.BaseNamedTuple

    def generic_resolve(self, kind: Any, name: str) -> Any:
        if (kind.instance_class, name) not in _METHODS:
            return None

        class Call(AbstractTemplate):
            key = _Methods, name

            def generic(self, arguments: Any, keywords: Any) -> Any:
                function = self.context.resolve_value_type(_METHODS[kind.instance_class, name])
                return function.get_call_type(self.context, (kind, *arguments), keywords).as_method()

        return types.BoundFunction(Call, kind)


@functools.cache
def _lower_calls_to(name: str) -> None:
    @lower_builtin((_Methods, name), types.BaseNamedTuple, types.VarArg(types.Any))
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        function = context.typing_context.resolve_value_type(_METHODS[signature.args[0].instance_class, name])
        call = context.get_function(function, function.get_call_type(context.typing_context, signature.args, {}))
        context.add_linking_libs(getattr(call, "libs", ()))
        return call(builder, values)
