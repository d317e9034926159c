"""How long work runs: cancellable generators, the worker process, cores, BLAS threads and numba."""
