"""Work for helper processes, which cannot import a test module."""

import os
import time


def meet(task, threads, on_progress):
    """The leader waits until a helper has begun, so that the test does not depend on speed."""
    leader, flag, helper_dies = task
    if os.getpid() != leader:
        flag.touch()
        if helper_dies:
            os._exit(1)
    for _ in range(600):
        if flag.exists():
            break
        time.sleep(0.05)
    return os.getpid()
