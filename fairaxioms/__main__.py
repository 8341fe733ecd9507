import os
import sys

if __name__ == "__main__":
    # `python -m` looks in the current folder first, where a user's axioms.py would hide ours.
    sys.path.sort(key=lambda folder: folder in ("", os.getcwd()))
    from fairaxioms.cli import main

    main()
