"""Settings of the server's process, for many threads and a large cache."""

import ctypes
import gc
import platform
import sys

M_ARENA_MAX = -8  # see mallopt(3)


def tune() -> None:
    gc.set_threshold(700, 10, 1000)  # a full collection walks every cached trace, and stalls all visitors meanwhile
    sys.setswitchinterval(0.001)  # a request waits this long for the interpreter, several times over
    if platform.libc_ver()[0] == "glibc":  # it would keep a heap for each thread, and half as much memory again
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 2)
