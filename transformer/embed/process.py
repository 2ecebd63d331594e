"""Settings of the server's process, for many threads and a large cache."""

import ctypes
import gc
import os
import platform
import sys

import torch

M_ARENA_MAX = -8  # see mallopt(3)
GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def tune() -> None:
    torch.set_num_threads(max(1, min(4, (os.cpu_count() or 1) // 2)))  # one visitor's pass leaves cores for the others
    gc.freeze()  # a full collection stalls every visitor, so it should not walk all of torch
    gc.set_threshold(700, 10, 1000)  # it still walks every cached trace, so it should be rare
    sys.setswitchinterval(0.001)  # a request waits this long for the interpreter, several times over
    if GLIBC:
        GLIBC.mallopt(M_ARENA_MAX, 2)  # or it keeps a heap for each thread, and half as much memory again


def give_back_memory() -> None:
    if GLIBC:
        GLIBC.malloc_trim(0)
