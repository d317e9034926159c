"""What a bundle runs."""

import multiprocessing
import sys

if __name__ == "__main__":
    multiprocessing.freeze_support()  # a worker process is this same program, and goes no further

    import shipped_loops

    shipped_loops.configure_numba()
    if sys.argv[1:2] == ["--smoke-test"]:
        import smoke_test

        sys.exit(smoke_test.main(sys.argv[2:]))

    from svmlab.cli import main

    sys.exit(main())
