"""From a rule to PTX, which NVIDIA's driver can run, through the LLVM that numba brings."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import llvmlite.binding as llvm
import numba
from numba import types

from ..errors import QuestGymError
from .decorators import CHECKS, RULE_OPTIONS
from .internals import unoptimised_ir

ENTRY = "play"
_TRIPLE = "nvptx64-nvidia-cuda"
_FOR_THE_PROCESSOR = re.compile(r"^(target (triple|datalayout)|.*call void @llvm\.prefetch|declare .*sqrt).*\n", re.M)
_LIBRARY_CALL = re.compile(r"llvm\.(a?(sin|cos|tan)|exp|log|pow|ldexp|frexp|modf)(?!ect)|(?!llvm\.)")
_POINTER = r"ptr [^,%]*align (\d+) [^,%]*(%[^,]+)"
_LONG_COPY = re.compile(rf"^.*call void @llvm\.memcpy\S*\({_POINTER}, {_POINTER}, i64 (\d+), .*$", re.M)
_COPIED_AT_ONCE = 64
_ENTRY = """
declare double @llvm.sqrt.f64(double)
declare float @llvm.sqrt.f32(float)
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
declare i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
define ptx_kernel void @{entry}({parameters}) {{
  %result = alloca ptr
  %error = alloca ptr
  %narrow_block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %narrow_thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %block = zext i32 %narrow_block to i64
  %thread = zext i32 %narrow_thread to i64
  {strides}
  %status = call i32 @"{symbol}"(ptr %result, ptr %error, i64 %block, i64 %thread, {arguments})
  %has_raised = icmp sgt i32 %status, 0
  br i1 %has_raised, label %raised, label %done
raised:
  store i64 1, ptr %a0
  br label %done
done:
  ret void
}}
"""


def optimised(rule: Callable[..., None], example: Sequence[Any], checked: bool = False) -> str:
    """LLVM's IR of a kernel. The rule takes its block, its thread, and a tuple of numbers and arrays like `example`.

    No two arrays may overlap. If the rule raises, a 1 is written at the start of the first.
    """
    signature = (types.int64, types.int64, numba.typeof(example))
    source, symbol = unoptimised_ir(rule, signature, RULE_OPTIONS | (CHECKS if checked else {}))
    # There is no C library to call. Its square root and LLVM's both round exactly.
    source = _FOR_THE_PROCESSOR.sub("", source).replace("@sqrt(", "@llvm.sqrt.f64(")
    source = source.replace("@sqrtf(", "@llvm.sqrt.f32(") + _entry(symbol, example)
    machine, module = _machine(), llvm.parse_assembly(source)
    module.triple, module.data_layout = _TRIPLE, str(machine.target_data)
    for each in (*module.functions, *module.global_variables):
        if not each.is_declaration and each.name != ENTRY:
            each.linkage = "internal"
    options = llvm.create_pipeline_tuning_options(3)
    options.loop_vectorization = options.slp_vectorization = False
    builder = llvm.create_pass_builder(machine, options)
    builder.getModulePassManager().run(module, builder)
    for each in module.functions:
        if each.is_declaration and _LIBRARY_CALL.match(each.name):
            raise QuestGymError(f"these rules call {each.name.removeprefix('llvm.')}, which only the processor has")
    return _LONG_COPY.sub(_word_by_word, str(module))


def assembly(ir: str) -> str:
    return str(_machine().emit_assembly(llvm.parse_assembly(ir)))


def _word_by_word(call: re.Match[str]) -> str:
    """LLVM would copy a long record a byte at a time."""
    target_align, target, source_align, source, length = call.groups()
    if min(int(target_align), int(source_align)) < 4 or int(length) % 4:
        return call[0]
    lines = []
    for start in range(0, int(length), _COPIED_AT_ONCE):
        name, words = f"%copy{call.start()}.{start}", f"<{min(int(length) - start, _COPIED_AT_ONCE) // 4} x i32>"
        lines += [
            f"{name}.from = getelementptr inbounds i8, ptr {source}, i64 {start}",
            f"{name}.to = getelementptr inbounds i8, ptr {target}, i64 {start}",
            f"{name} = load {words}, ptr {name}.from, align {source_align}",
            f"store {words} {name}, ptr {name}.to, align {target_align}",
        ]
    return "\n".join(lines)


def given_axes(example: Any) -> list[int] | None:
    """A launch gives a number as it is. Of an array, it gives the address, and each length that is 1 in the example."""
    return None if isinstance(example, int) else [axis for axis, length in enumerate(example.shape) if length == 1]


def _entry(symbol: str, example: Sequence[Any]) -> str:
    parameters, strides, arguments = [], [], []
    for i, each in enumerate(example):
        if isinstance(each, int):
            parameters.append(f"i64 %a{i}")
            arguments.append(f"i64 %a{i}")
            continue
        shape = [f"i64 %a{i}.{axis}" if length == 1 else f"i64 {length}" for axis, length in enumerate(each.shape)]
        parameters += [f"ptr noalias align 16 %a{i}", *(length for length in shape if "%" in length)]
        spans = [f"i64 %s{i}.{axis}" for axis in range(each.ndim)] + [f"i64 {each.itemsize}"]
        strides += [f"{spans[axis][4:]} = mul {spans[axis + 1]}, {shape[axis][4:]}" for axis in range(each.ndim)][::-1]
        # numba passes an array as its owner, its parent, its count, its item's size, its data, shape and strides.
        strides.append(f"%n{i} = udiv {spans[0]}, {each.itemsize}")
        arguments += ["ptr null", "ptr null", f"i64 %n{i}", spans[-1], f"ptr %a{i}", *shape, *spans[1:]]
    lists = {"parameters": ", ".join(parameters), "strides": "\n".join(strides), "arguments": ", ".join(arguments)}
    return _ENTRY.format(entry=ENTRY, symbol=symbol, **lists)


def _machine() -> Any:
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    try:
        return llvm.Target.from_triple(_TRIPLE).create_target_machine("sm_70", "+ptx70", opt=3)
    except RuntimeError:
        raise QuestGymError("this llvmlite cannot write code for a GPU; pip install --upgrade numba llvmlite") from None
