"""What a worker process loads before its first job. The tests' workers are forked from a process that has done it."""

import scipy.optimize  # noqa: F401

import svmlab.engine.labs  # noqa: F401
from svmlab.engine.runtime.blas_threads import limit_blas_permanently
from svmlab.engine.svm.warm_up import load_loops

load_loops()
limit_blas_permanently()
