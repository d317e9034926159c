"""With this folder on PYTHONPATH, every process finds the modules in it as if they lay in the package.

A copy of the package would do the same, but numba would compile its loops again.
"""

from pathlib import Path

from svmlab.engine import kernels, losses

kernels.__path__.append(str(Path(__file__).parent / "kernels"))
losses.__path__.append(str(Path(__file__).parent / "losses"))
