"""Every private name of numba's that is used. Those that only save time are done without if they go."""

import hashlib
import importlib
import inspect
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import numba

from ..errors import MistakeError, is_ours, place_in
from . import checks

_GONE = (AttributeError, ImportError, TypeError)
FAILURES: list[tuple[Callable[..., Any], Exception]] = []
"""Each rule that numba could not compile, and why, innermost first. numba's own message nests them all."""


def known_options(**options: bool) -> dict[str, bool]:
    """Those of some undocumented options of `jit` that this numba still has."""
    with suppress(*_GONE):
        from numba.core.cpu import CPUTargetOptions

        return {name: value for name, value in options.items() if hasattr(CPUTargetOptions, name)}
    return {}


def pipeline_options(inlining: Mapping[Callable[..., Any], bool | None]) -> dict[str, type]:
    """The option of `jit` that compiles rules and kernels in half the time, given which of them to inline."""
    with suppress(*_GONE):
        from numba.core.compiler import Compiler
        from numba.core.targetconfig import ConfigStack

        library_class = _rule_library()
        flags_class: Any = _rule_flags()

        class RuleCompiler(Compiler):  # type: ignore[misc]
            def __init__(self, *arguments: Any) -> None:
                *others, flags, declared = arguments
                flags = flags_class(flags)
                caller: Any = ConfigStack.top_or_none()
                if isinstance(caller, flags_class):  # Checks are the kernel's choice.
                    flags.boundscheck, flags.error_model = caller.boundscheck, caller.error_model
                super().__init__(*others, flags, declared)

            def compile_extra(self, function: Callable[..., Any]) -> Any:
                flags = self.state.flags
                is_kernel = not (flags.no_cpython_wrapper and flags.no_cfunc_wrapper)
                if is_kernel or flags.debuginfo or inspect.isgeneratorfunction(function):
                    return super().compile_extra(function)
                library = self.state.library = library_class(self.state.targetctx.codegen(), function.__qualname__)
                try:
                    compiled = super().compile_extra(function)
                except numba.NumbaError as error:
                    FAILURES.append((function, error))
                    raise
                except KeyError as error:  # So numba says that a record lacks a field.
                    raise checks.no_such_field(function, str(error.args[0])) or error from None
                library.symbol, library.inlined = compiled.fndesc.mangled_name, inlining.get(function)
                return compiled

            def define_pipelines(self) -> Any:
                pipelines = super().define_pipelines()
                if self.state.flags.boundscheck and self.state.flags.no_cpython_wrapper:
                    _add_checks(pipelines[0])
                with suppress(*_GONE):
                    pipelines[0]._runPass = partial(_run_unless_idle, pipelines[0]._runPass)
                return pipelines

        numba.types.Record.__repr__ = cache(numba.types.Record.__repr__)  # Every pass writes out the arguments' types.
        return {"pipeline_class": RuleCompiler}
    return {}


def _add_checks(pipeline: Any) -> None:
    from numba.core.typed_passes import NopythonTypeInference
    from numba.core.untyped_passes import LiteralUnroll

    count_laps, check_types = _checking_passes()
    pipeline.add_pass_after(count_laps, LiteralUnroll)
    pipeline.add_pass_after(check_types, NopythonTypeInference)
    pipeline.finalize()


@cache
def _checking_passes() -> tuple[type, type]:
    from numba.core import ir
    from numba.core.analysis import compute_cfg_from_blocks
    from numba.core.compiler_machinery import FunctionPass, register_pass
    from numba.core.ir_utils import build_definitions

    def count_laps(self: Any, state: Any) -> bool:
        """Each loop's first block adds to one count."""
        blocks = state.func_ir.blocks
        first, headers = blocks[min(blocks)], compute_cfg_from_blocks(blocks).loops()
        if is_ours(first.loc.filename):
            return False
        laps = first.scope.redefine("$laps", first.loc)
        first.body[:0] = [ir.Assign(ir.Const(0, first.loc, False), laps, first.loc)] * bool(headers)
        for block in map(blocks.get, headers):
            loc, counter = block.body[0].loc, block.scope.redefine("$counter", block.loc)
            function = ir.FreeVar(0, "count", checks.count_lap, loc)
            block.body[:0] = (
                ir.Assign(function, counter, loc),
                ir.Assign(ir.Expr.call(counter, [laps], (), loc), laps, loc),
            )
        state.func_ir._definitions = build_definitions(blocks)
        return True

    def check_types(self: Any, state: Any) -> bool:
        kinds = state.typemap
        for each in (each for block in state.func_ir.blocks.values() for each in block.body):
            fault = checks.fault_of_value(kinds[each.target.name]) if isinstance(each, ir.Assign) else ""
            if isinstance(each, ir.SetAttr) and isinstance(record := kinds[each.target.name], numba.types.Record):
                fault = checks.fault_of_store(record.typeof(each.attr), kinds[each.value.name])
            elif isinstance(each, ir.SetItem | ir.StaticSetItem):
                fault = checks.fault_of_store(getattr(kinds[each.target.name], "dtype", None), kinds[each.value.name])
            if fault and not is_ours(each.loc.filename):
                raise MistakeError(f"{place_in(each.loc.filename, each.loc.line)}: {fault}")
        return False

    def as_pass(run: Any) -> Any:
        members = {"_name": run.__name__, "run_pass": run, "__init__": lambda self: FunctionPass.__init__(self)}
        return register_pass(mutates_CFG=False, analysis_only=False)(type(run.__name__, (FunctionPass,), members))

    return as_pass(count_laps), as_pass(check_types)


def foreign_overloads() -> list[Callable[..., Any]]:
    """Every `@overload` that is not numba's own, or ours. Any of them may stand in for a library's function."""
    found: list[Any] = []
    with suppress(*_GONE):
        from numba.core.typing.templates import builtin_registry

        found += (getattr(each, "_overload_func", None) for each in builtin_registry.functions)
    return [each for each in found if each and (each.__module__ or "numba").split(".")[0] not in ("numba", "questgym")]


def _run_unless_idle(run: Callable[..., None], index: int, each: Any, state: Any) -> None:
    """Three of numba's slower passes seldom have anything to do in a rule."""
    match each.name():
        case "inline_closure_likes":
            has_work = any(map(inspect.iscode, state.func_id.code.co_consts))
        case "nopython_rewrites":  # It looks up the fields that a variable names.
            has_work = any(isinstance(kind, numba.types.StringLiteral) for kind in state.typemap.values())
        case "ir_legalization":  # It says where references are released.
            has_work = state.flags.nrt or state.func_id.is_generator
        case _:
            has_work = True
    if has_work:
        run(index, each, state)


def _rule_library() -> type:
    """numba optimises each function with all that it calls and makes machine code of it, and then again in each caller.

    This library keeps a rule as LLVM's IR, so that all of that happens once, in the kernel.
    """
    from numba.core.codegen import JITCodeLibrary

    needed = {"_final_module", "_linking_libraries", "_get_module_for_linking"}
    if not needed.issubset(JITCodeLibrary.finalize.__code__.co_names):
        raise AttributeError("numba links in another way")

    class RuleLibrary(JITCodeLibrary):  # type: ignore[misc]
        codegen = property(lambda self: self)  # numba wants it for `set_env` alone.

        def set_env(self, name: str, environment: Any) -> None:
            """There is no machine code to hand a Python environment to."""

        def add_ir_module(self, source: Any) -> None:
            self.source, self.modules = source, dict[bool, Any]()
            if any(name.startswith("Py") for name in source.globals):  # To call Python, as `print` does, it needs one.
                self.__class__ = JITCodeLibrary
                self.add_ir_module(source)

        def finalize(self) -> None:
            self._finalized = True

        def module(self, inlined: bool) -> Any:
            """The rule alone. It is marked in its source, because llvmlite 0.44 cannot mark a parsed function."""
            if inlined not in self.modules:
                attributes, library = self.source.globals[self.symbol].attributes, JITCodeLibrary(self._codegen, "rule")
                (attributes.add if inlined else attributes.discard)("alwaysinline")
                library.add_ir_module(self.source)
                self.modules[inlined] = library._final_module
            return self.modules[inlined]

        def _get_module_for_linking(self) -> Any:
            """This rule and one copy of all that it reaches. A plain rule is inlined if any of its callers is."""
            calls, others = [(self, bool(self.inlined))], []
            for caller, inlined in calls:
                for callee in caller._linking_libraries:
                    if not isinstance(callee, RuleLibrary):
                        others.append(callee)
                    elif (call := (callee, inlined if callee.inlined is None else callee.inlined)) not in calls:
                        calls.append(call)
            whole, rules = self.module(bool(self.inlined)).clone(), dict(calls[1:])
            for rule in rules:
                whole.link_in(rule.module((rule, True) in calls), preserve=True)
            for other in dict.fromkeys(others):
                whole.link_in(other._get_module_for_linking(), preserve=True)
            for rule in rules:  # Not "internal": another kernel could find that by name, with its arguments changed.
                whole.get_function(rule.symbol).linkage = "private"
            whole.get_function(self.symbol).linkage = "linkonce_odr"
            return whole

    return RuleLibrary


def _rule_flags() -> type:
    """Marks the options of rules and kernels. Under those a call, even of `+`, is resolved once for its types."""
    from numba.core.compiler import Flags
    from numba.core.targetconfig import ConfigStack
    from numba.core.types.functions import BaseFunction

    class RuleFlags(Flags):  # type: ignore[misc]
        pass

    resolve, current_flags = BaseFunction.get_call_type, ConfigStack.top_or_none
    if "_impl_keys" not in resolve.__code__.co_names:
        return RuleFlags

    @cache
    def resolved(function: Any, context: Any, is_checked: bool, *arguments: Any) -> tuple[Any, Any]:
        signature = resolve(function, context, arguments, {})
        return signature, function.get_impl_key(signature)

    def get_call_type(function: Any, context: Any, args: Any, kws: Any) -> Any:
        if kws or not isinstance(current_flags(), RuleFlags):
            return resolve(function, context, args, kws)
        signature, implementation = resolved(function, context, current_flags().boundscheck, *args)
        function._impl_keys[signature.args] = implementation  # Code with other options may have put its own there.
        return signature

    BaseFunction.get_call_type = get_call_type
    return RuleFlags


def link_runtime() -> bool:
    """Give LLVM the addresses of what compiled code may call, as compiling would. Returns whether that was done."""
    with suppress(*_GONE):
        from numba.core.registry import cpu_target
        from numba.core.runtime import rtsys

        if not numba.config.DISABLE_JIT:
            rtsys.initialize(cpu_target.target_context)
            importlib.import_module("numba.cpython.hashing")
            return True
    return False


def key_by_folder(kernel: Any, folder: Path) -> None:
    """The folder's name stands for all the code. numba's own key has a pickle of the closure, which is not stable."""
    with suppress(*_GONE):
        from numba.core.caching import IndexDataCacheFile

        kernel._cache._cache_file = IndexDataCacheFile(str(folder), "kernel", 0)
        kernel._cache._index_key = lambda signature, codegen: (signature, codegen.magic_tuple())


def load_cached(kernel: Any, signature: tuple[Any, ...]) -> bool:
    """Returns whether it was there. `compile` finds it too, but first imports all that numba can compile."""
    with suppress(*_GONE):
        from numba.core.compiler_lock import global_compiler_lock

        with global_compiler_lock:
            if link_runtime() and (found := kernel._cache._load_overload(signature, kernel.targetctx)) is not None:
                kernel.add_overload(found)
                return True
    return False


def unoptimised_ir(rule: Callable[..., Any], signature: tuple[Any, ...], options: Mapping[str, Any]) -> tuple[str, str]:
    """LLVM's IR of a rule and all that it reaches, before it is made to suit the processor; and the rule's symbol."""
    dispatcher: Any = numba.njit(rule, **options)
    dispatcher.compile(signature)
    compiled = dispatcher.overloads[signature]
    return str(compiled.library._get_module_for_linking()), compiled.fndesc.mangled_name


def name_records_by_layout() -> None:
    """numba's symbols number records in the order that a process meets them.

    Two games that share a rule, and were compiled in different processes, could then have one symbol for different
    code, and one game would call the other's once both were loaded from the cache.
    """

    def mangling_args(record: Any) -> tuple[str, tuple[int]]:
        return "Record", (int.from_bytes(hashlib.sha256(record.name.encode()).digest()[:8]),)

    numba.types.Record.mangling_args = property(mangling_args)
