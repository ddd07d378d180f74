"""A function for each row of the table of operations."""

from . import _core

__all__ = [row[0] for row in _core.operation_table()]

globals().update({name: getattr(_core, name) for name in __all__})
