"""Linux's allocator keeps what a thread has freed for that thread, which would double a busy server's memory."""

import ctypes
import platform

M_ARENA_MAX = -8  # see mallopt(3)
GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def share_between_threads() -> None:
    if GLIBC:
        GLIBC.mallopt(M_ARENA_MAX, 2)


def give_back() -> None:
    if GLIBC:
        GLIBC.malloc_trim(0)
