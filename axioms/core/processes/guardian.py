"""A script that waits for its caller to finish or die, and then clears up after one child.

It is a process of its own because a killed caller can do nothing, and a child that is stuck
inside C notices nothing. Arguments: the child's process group, then folders to remove.
"""

import os
import sys
import time

_SIGKILL, _SIGTERM = 9, 15  # Fixed by POSIX. Importing `signal` would double the time to start.


def _end(group: int) -> None:
    # A moment's notice lets a tracker of shared memory release what the others held.
    os.killpg(group, _SIGTERM)
    for _ in range(50):
        time.sleep(0.01)
        os.killpg(group, 0)
    os.killpg(group, _SIGKILL)


def main() -> None:
    os.read(0, 1)
    try:
        _end(int(sys.argv[1]))
    except OSError:
        pass  # Nobody is left in the group.
    finally:
        for folder in filter(os.path.isdir, sys.argv[2:]):
            for name in os.listdir(folder):
                os.unlink(os.path.join(folder, name))
            os.rmdir(folder)


if __name__ == "__main__":
    main()
