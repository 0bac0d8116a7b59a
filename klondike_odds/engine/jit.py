"""The one decorator that compiles kernels.

Left alone, Numba takes every kernel all the way to machine code, with a wrapper for Python, and
optimizes it again inside each of its callers, and theirs. Here a kernel that another one calls is
only translated to LLVM's language. The optimizer runs once, on the whole program of a kernel that
Python calls, and only that is turned into machine code and cached.
"""

import contextlib
import gc
import logging
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

import numba
from llvmlite import binding as llvm
from numba.core import typing
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher

from klondike_odds.engine.kernel_cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {
    "nopython": True,
    "nogil": True,
    "error_model": "numpy",
    "boundscheck": bool(numba.config.BOUNDSCHECK),
    "no_cfunc_wrapper": True,
    # Without the runtime, passing an array costs no atomic reference count.
    "_nrt": False,
}


def kernel(function: Function) -> Function:
    """Compile a function. It cannot allocate, and it checks no bounds: callers do both."""
    # Left unsaid, this option would be inherited from whichever kernel calls first.
    return _compile(function, forceinline=False)


def inline(function: Function) -> Function:
    """Compile a small kernel that is always inlined into its callers."""
    return _compile(function, forceinline=True)


def plain(function: Function) -> Function:
    """A kernel as plain Python, for a caller that should not wait for the compiler."""
    return cast(Function, getattr(function, "py_func", function))


def _compile(function: Function, **options: bool) -> Function:
    if numba.config.DISABLE_JIT:
        return function
    return cast(Function, Kernel(function, _OPTIONS | options))


class _Callee(NamedTuple):
    signature: Any
    key: object
    """What Numba knows the translated code by."""
    environment: Any
    """Its Python constants, which ``print`` needs. Numba holds them only weakly."""


class Kernel(CPUDispatcher):  # type: ignore[misc]
    """A Numba dispatcher whose ``overloads`` are only those that Python has called."""

    def __init__(self, py_func: Any, options: Any) -> None:
        super().__init__(py_func, targetoptions=options, pipeline_class=_ProgramCompiler)
        self.callees: dict[tuple[Any, ...], _Callee] = {}
        self._translator = type(self._compiler)(
            py_func, self.targetdescr, options, {}, _CalleeCompiler
        )
        if Path(py_func.__code__.co_filename).is_file():
            self._cache = KernelCache(py_func, options)

    def __reduce__(self) -> str:
        """Pickle by name, as a function does."""
        return str(self.py_func.__qualname__)

    def compile(self, signature: Any) -> Any:
        """Numba asks this when Python calls the kernel with new types."""
        with global_compiler_lock, contextlib.ExitStack() as stack:
            is_loaded = tuple(signature) in self.overloads
            can_be_kept = isinstance(self._cache, KernelCache)
            if can_be_kept and not is_loaded and not self._cache.holds(signature, self.targetctx):
                _announce()
                stack.enter_context(self._cache.claimed(signature, self.targetctx))
                stack.enter_context(_collector_paused())
            return super().compile(signature)

    def add_overload(self, compiled: Any) -> None:
        for environment in compiled._find_referenced_environments():
            compiled.codegen.set_env(environment.env_name, environment)
        super().add_overload(compiled)

    def get_call_template(self, args: Any, keywords: Any) -> Any:
        """Numba asks this when another kernel calls this one."""
        args = tuple(map(_widened, args))
        python_signature, args = self._translator.fold_argument_types(args, keywords)
        if (args := tuple(args)) not in self.callees:
            translated, key = self._translator.compile(args, None), object()
            self.targetctx.insert_user_function(key, translated.fndesc, [translated.library])
            self.callees[args] = _Callee(translated.signature, key, translated.environment)
        name = self.py_func.__name__
        template = typing.make_concrete_template(name, name, [self.callees[args].signature])
        return template, python_signature, args, {}

    def get_overload(self, signature: Any) -> object:
        return self.callees[tuple(signature)].key


def _widened(kind: Any) -> Any:
    """A callee takes each constant and narrow integer as an int64, so it is translated once."""
    kind = numba.types.unliteral(kind)
    is_narrow = isinstance(kind, numba.types.Integer) and kind.bitwidth < 64
    return numba.types.int64 if is_narrow else kind


class _Translation(JITCodeLibrary):  # type: ignore[misc]
    """One kernel's code as it was translated, without that of its callees."""

    def _optimize_functions(self, module: Any) -> None:
        """Leave this to the whole program's optimizer, which does the same work faster."""
        module.data_layout = self._codegen._data_layout

    def finalize(self) -> None:
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        return self._final_module


class _Program(_Translation):
    """A kernel that Python calls, with every kernel that it reaches."""

    def finalize(self) -> None:
        module = self._final_module
        exported = {function.name for function in module.functions if not function.is_declaration}
        # Each callee is linked once, after all its callers, or it would be dropped as unused.
        for library in reversed(_callees_first(self, {})):
            if library is not self:
                module.link_in(library._get_module_for_linking(), preserve=True)
        for function in module.functions:
            if not function.is_declaration and function.name not in exported:
                function.linkage = llvm.Linkage.internal
        self._linking_libraries.clear()
        JITCodeLibrary.finalize(self)

    def _optimize_final_module(self) -> None:
        """Leave out Numba's first round, which serves reference counts, of which there are none."""
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


def _callees_first(library: Any, found: dict[Any, None]) -> dict[Any, None]:
    """Add a library to ``found``, after all those that it calls."""
    if library not in found:
        if isinstance(library, _Translation):  # Numba's own libraries hold their callees.
            for callee in library._linking_libraries:
                _callees_first(callee, found)
        found[library] = None
    return found


class _ProgramCompiler(Compiler):  # type: ignore[misc]
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.state.library = _Program(self.state.targetctx.codegen(), "program")
        self.state.library.enable_object_caching()


class _CalleeCompiler(Compiler):  # type: ignore[misc]
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.state.library = _Translation(self.state.targetctx.codegen(), "callee")
        self.state.flags.no_compile = self.state.flags.no_cpython_wrapper = True


@cache
def _announce() -> None:
    """Say, once, that the wait is the compiler's."""
    logging.getLogger("klondike_odds").info("Compiling; later runs start faster.")


@contextlib.contextmanager
def _collector_paused() -> Iterator[None]:
    """The compiler makes so many objects that seeking garbage would take a tenth of its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
