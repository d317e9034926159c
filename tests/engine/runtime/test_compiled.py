import subprocess
import sys

import numba

from svmlab.engine.runtime import compiled

_SCRIPT = """
import sys, svmlab
model = svmlab.SVC(C=10, gamma=1).fit([[0, 0], [1, 1], [0, 1], [1, 0]], [0, 0, 1, 1])
print(model.predict([[0, 0], [0, 1]]), "scipy.linalg" in sys.modules)
import numba
print(numba.njit(lambda x: (x * 2).sum())(model.support_))
"""


def test_a_second_process_trains_without_the_compiler_and_can_still_compile():
    for _ in range(2):
        lines = subprocess.check_output([sys.executable, "-c", _SCRIPT], text=True).splitlines()
    assert lines == [f"[0 1] {numba.version_info.short > compiled._NEWEST_KNOWN}", "12"]


def test_a_newer_numba_is_used_through_its_public_interface_only():
    newer = "import numba; numba.version_info = numba.version_info._replace(short=(99, 0))"
    checks = """
from svmlab.engine.runtime.compiled import compiled
double = compiled(lambda x: 2 * x)  # it has no file, and so no cache
print(double(21), "no_cfunc_wrapper" in double.targetoptions)
"""
    lines = subprocess.check_output([sys.executable, "-c", newer + _SCRIPT + checks], text=True).splitlines()
    assert lines == ["[0 1] True", "12", "42 False"]  # True: numba started its compiler, as it does unpatched
