"""Kernels. A module with a `KERNEL` adds one to the expressions, the flags and the window."""

from ..base.registry import Registry
from .base import Kernel, NamedKernel, Plane

KERNELS: Registry[type[NamedKernel]] = Registry("kernel", __name__, "KERNEL")

__all__ = ["KERNELS", "Kernel", "NamedKernel", "Plane"]
