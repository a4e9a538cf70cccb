"""NVIDIA's driver, which comes with the card. torch and JAX use each card's primary context, and so do we."""

import ctypes
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from ctypes import byref, c_char_p, c_int, c_int64, c_size_t, c_void_p
from functools import cache
from typing import Any

from numpy.typing import NDArray

from ..core.errors import QuestGymError

_OUT_OF_MEMORY = 2
_PARAMETERS, _THEIR_SIZE, _END = 1, 2, 0


@cache
def library() -> Any:
    try:
        return ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        raise QuestGymError("there is no NVIDIA driver here, so no games can run on a GPU") from None


def call(name: str, *arguments: Any) -> None:
    if status := getattr(library(), name)(*arguments):
        if status == _OUT_OF_MEMORY:
            raise QuestGymError("the GPU has too little free memory for this game's kernel")
        library().cuGetErrorString(status, byref(text := c_char_p()))
        raise QuestGymError(f"NVIDIA's driver failed in {name}: {(text.value or b'').decode()} ({status})")


class Card:
    """Its other methods work inside `with card:`."""

    def __init__(self, index: int) -> None:
        device, version, name, self._context = c_int(), c_int(), ctypes.create_string_buffer(256), c_void_p()
        call("cuInit", 0)
        call("cuDeviceGet", byref(device), index)
        call("cuDeviceGetName", name, len(name), device)
        call("cuDriverGetVersion", byref(version))
        call("cuDevicePrimaryCtxRetain", byref(self._context), device)
        self.name, self.driver_version = name.value.decode(), version.value

    def __enter__(self) -> None:
        call("cuCtxPushCurrent_v2", self._context)

    def __exit__(self, *error: object) -> None:
        call("cuCtxPopCurrent_v2", byref(c_void_p()))

    def load(self, ptx: str, entry: str) -> c_void_p:
        """The driver compiles it for this card, and keeps that in a cache of its own."""
        module, function = c_void_p(), c_void_p()
        call("cuModuleLoadData", byref(module), ptx.encode())
        call("cuModuleGetFunction", byref(function), module, entry.encode())
        return function

    def launch(self, function: c_void_p, blocks: int, threads: int, stream: int, parameters: Sequence[int]) -> None:
        values = (c_int64 * len(parameters))(*parameters)
        size = c_size_t(ctypes.sizeof(values))
        extra = (c_void_p * 5)(_PARAMETERS, ctypes.addressof(values), _THEIR_SIZE, ctypes.addressof(size), _END)
        call("cuLaunchKernel", function, blocks, 1, 1, threads, 1, 1, 0, c_void_p(stream), None, extra)

    @contextmanager
    def room_for(self, array: NDArray[Any]) -> Iterator[int]:
        """The address of a copy."""
        address = c_void_p()
        call("cuMemAlloc_v2", byref(address), c_size_t(max(array.nbytes, 1)))
        try:
            self.write(address.value or 0, array)
            yield address.value or 0
        finally:
            call("cuMemFree_v2", address)

    def write(self, address: int, array: NDArray[Any]) -> None:
        call("cuMemcpyHtoD_v2", c_void_p(address), c_void_p(array.ctypes.data), c_size_t(array.nbytes))

    def read(self, address: int, size: int) -> bytes:
        data = ctypes.create_string_buffer(size)
        call("cuMemcpyDtoH_v2", data, c_void_p(address), c_size_t(size))
        return data.raw
