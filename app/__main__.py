"""`python -m svmlab`."""

import sys

if __name__ == "__main__":
    from .engine.runtime.module_path import safe_module_path

    sys.path[:] = safe_module_path()  # -m puts the working folder first
    from .cli import main

    sys.exit(main())
