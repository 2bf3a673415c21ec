import subprocess
import sys


def test_what_is_left_unloaded_still_works_when_it_is_asked_for():
    code = """
import sys
import hotstove.cli.plan_view, hotstove.optimizing, solvers.search.monte_carlo
from engine.assignment import linear_sum_assignment
assert not {"scipy.optimize", "ftfy", "fsspec"} & set(sys.modules)
import scipy.optimize
for assign in (linear_sum_assignment, scipy.optimize.linear_sum_assignment):
    assert assign([[1, 5], [4, 2]], maximize=True)[1].tolist() == [1, 0]
"""
    subprocess.run([sys.executable, "-c", code], check=True)
