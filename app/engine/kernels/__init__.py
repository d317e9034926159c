"""Kernels. A module with a `KERNEL` adds one to the expressions, the settings, the flags and the window."""

from functools import cache

from ..base.registry import Registry
from .base import Kernel, NamedKernel, Plane
from .parameters import KernelParameter

KERNELS: Registry[type[NamedKernel]] = Registry("kernel", __name__, "KERNEL")

__all__ = ["KERNELS", "Kernel", "NamedKernel", "Plane", "kernel_parameters"]


@cache
def kernel_parameters() -> dict[str, KernelParameter]:
    """The parameters of all kernels, by name. Kernels that share a name must share its declaration."""
    found: dict[str, KernelParameter] = {}
    for kernel in KERNELS.values():
        for parameter in kernel.parameters:
            if found.setdefault(parameter.name, parameter) != parameter:
                raise TypeError(f"The kernel {kernel.name} declares {parameter.name} differently from another kernel.")
    return found
