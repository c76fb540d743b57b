"""Compiled code: Numba's decorators, SIMD lanes, threads and signals."""

import functools

import numba.core.serialize

from gametheory.errors import GameError

if numba.config.DISABLE_JIT:
    raise GameError("gametheory's kernels run only when compiled, so unset NUMBA_DISABLE_JIT")

# Numba calls this Python function for each array that a kernel returns, and Ctrl-C inside it becomes a SystemError.
# Behind a cache that is written in C, no Python runs there, so the interrupt waits until the kernel has returned.
numba.core.serialize._numba_unpickle = functools.cache(numba.core.serialize._numba_unpickle)
