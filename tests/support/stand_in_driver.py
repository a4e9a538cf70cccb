"""In place of NVIDIA's driver: it runs the module that was optimised for the GPU, built for the processor."""

import ctypes
import re
from types import SimpleNamespace

import llvmlite.binding as llvm
import numpy as np
import torch

from questgym.envs.core.compile import ptx
from questgym.envs.core.compile.cache import cached_text
from questgym.envs.devices import driver, gpu_kernel, torch_batch

INVALID_VALUE, INVALID_CONTEXT, STREAM = 1, 201, 77


class Function:
    def __init__(self, ir):
        """A thread is told its place in two more parameters."""
        parameters = re.search(rf"ptx_kernel void @{ptx.ENTRY}\((.*)\) ", ir)[1]
        self.is_pointer = [each.startswith("ptr") for each in re.split(r", (?=ptr|i64)", parameters)]
        ir = re.sub(r"^(target (triple|datalayout)|declare .*@llvm\.nvvm).*\n", "", ir, flags=re.M)
        ir = ir.replace(f"ptx_kernel void @{ptx.ENTRY}(", f"void @{ptx.ENTRY}(i32 %ctaid.x, i32 %tid.x, ")
        ir = re.sub(r"= (tail )?call .*@llvm\.nvvm\.read\.ptx\.sreg\.(\w+\.x).*", r"= add i32 %\2, 0", ir)
        machine = llvm.Target.from_default_triple().create_target_machine(opt=0)
        self.engine = llvm.create_mcjit_compiler(llvm.parse_assembly(ir), machine)
        self.engine.finalize_object()
        kinds = [ctypes.c_int32] * 2 + [ctypes.c_int64] * len(self.is_pointer)
        self.call = ctypes.CFUNCTYPE(None, *kinds)(self.engine.get_function_address(ptx.ENTRY))

    def launch(self, blocks, threads, values):
        for block, thread in np.ndindex(blocks, threads):
            self.call(block, thread, *values)


class StandInDriver:
    """It has the driver's own functions, and returns its errors for what the real one would not survive."""

    functions = {}  # noqa: RUF012

    def __init__(self):
        self.name, self.contexts, self.memory, self.launches, self.handles = b"Stand-in", 0, {}, [], []

    def __getattr__(self, name):
        if name not in ("cuInit", "cuDeviceGet", "cuDriverGetVersion", "cuDevicePrimaryCtxRetain", "cuGetErrorString"):
            raise AttributeError(name)
        return lambda *arguments: 0

    def cuDeviceGetName(self, name, length, device):
        name.value = self.name

    def cuCtxPushCurrent_v2(self, context):
        self.contexts += 1

    def cuCtxPopCurrent_v2(self, context):
        self.contexts -= 1

    def cuModuleLoadData(self, module, text):
        if text not in self.functions:
            self.functions[text] = Function(text.decode())
        self.handles.append(self.functions[text])
        module._obj.value = len(self.handles)
        return 0 if self.contexts else INVALID_CONTEXT

    def cuModuleGetFunction(self, function, module, name):
        function._obj.value = module.value

    def cuMemAlloc_v2(self, address, size):
        block = torch.full((size.value,), 0xAB, dtype=torch.uint8)
        address._obj.value, self.memory[block.data_ptr()] = block.data_ptr(), block

    def cuMemFree_v2(self, address):
        del self.memory[address.value]

    def cuMemcpyHtoD_v2(self, target, source, size):
        ctypes.memmove(target, source, size.value)

    def cuMemcpyDtoH_v2(self, target, source, size):
        ctypes.memmove(target, source, size.value)

    def cuLaunchKernel(self, handle, blocks, _y, _z, threads, _ty, _tz, shared, stream, parameters, extra):
        function, size = self.handles[handle.value - 1], ctypes.c_size_t.from_address(extra[3]).value
        values = list((ctypes.c_int64 * (size // 8)).from_address(extra[1]))
        is_aligned = not any(
            value % 16 for value, is_pointer in zip(values, function.is_pointer, strict=True) if is_pointer
        )
        if not (self.contexts and blocks > 0 and is_aligned and (extra[0], extra[2], extra[4]) == (1, 2, None)):
            return INVALID_VALUE
        self.launches.append(stream.value)
        return function.launch(blocks, threads, values)


def cached_ir(rule, example, title, checked, build=None):
    """It is kept apart from real PTX."""
    return cached_text(rule, (*example, "IR"), title, checked, lambda: ptx.optimised(rule, example, checked))


def install(monkeypatch):
    """From now on, `device="cpu"` takes the GPU's path."""
    stand_in = StandInDriver()
    monkeypatch.setattr(driver, "library", lambda: stand_in)
    monkeypatch.setattr(gpu_kernel, "cached_text", cached_ir)
    monkeypatch.setattr(gpu_kernel, "KERNELS", {})
    monkeypatch.setattr(gpu_kernel, "TRIAL_GAMES", 40)
    monkeypatch.setattr(gpu_kernel, "TRIAL_STEPS", 60)
    monkeypatch.setattr(torch_batch, "CpuBatch", torch_batch.GpuBatch)
    monkeypatch.setattr(torch.Tensor, "pin_memory", lambda tensor: tensor)
    monkeypatch.setattr(torch.cuda, "synchronize", lambda device=None: None)
    monkeypatch.setattr(torch.cuda, "current_stream", lambda device: SimpleNamespace(cuda_stream=STREAM))
    return stand_in
