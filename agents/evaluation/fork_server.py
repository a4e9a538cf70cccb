"""What the process that forks sandboxed matches loads once, so that each match starts without doing so."""

from ...envs.core.compile.internals import link_runtime
from . import sandbox  # noqa: F401

link_runtime()
