"""What the process that forks refereed matches loads once, so that each match starts without doing so."""

import numba

from . import referee  # noqa: F401

if not numba.config.DISABLE_JIT:
    numba.core.registry.cpu_target.target_context.refresh()
