import pytest

from questgym.envs.core.records import Record, dtype_of


def test_a_field_that_numpy_would_hide_is_refused():
    class Clock(Record):
        round: int

    with pytest.raises(TypeError, match="round"):
        dtype_of(Clock)
