import pytest

from oljax.engine import program
from oljax.testing.agreement import QUICK_TO_COMPILE


@pytest.fixture(scope="module")
def _quick_to_compile():
    """Unoptimised tiles, for a module of many small games whose tests turn on neither speed nor rounding."""
    usual = program._cpu_options
    program.compile_program.cache_clear()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(program, "_cpu_options", lambda tiling: usual(tiling) | QUICK_TO_COMPILE)
        yield
    program.compile_program.cache_clear()
