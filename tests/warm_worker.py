"""What a worker process loads for its first jobs. The tests' workers are forked from a process that has done it."""

import gc

import scipy.optimize
import scipy.spatial  # noqa: F401

from svmlab.engine.data.readers import READERS
from svmlab.engine.labs import LABS
from svmlab.engine.runtime.blas_threads import limit_blas_permanently
from svmlab.engine.runtime.first_launch import stop_interpreting
from svmlab.engine.svm.warm_up import load_loops

list(LABS), list(READERS)
stop_interpreting()
load_loops()
limit_blas_permanently()
gc.freeze()  # or a worker's first full collection would copy every page
