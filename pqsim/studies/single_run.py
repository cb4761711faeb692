"""One simulation from Python, as `pqsim run` does it."""

from pqsim.model import simulation
from pqsim.model.result import Result
from pqsim.spec.scenario import Scenario
from pqsim.studies.running.precision import read_precision, tighter_precision


def simulate(scenario: Scenario, seed: int = 0, exact: bool = False, precision: float | str | None = None) -> Result:
    """Simulates a scenario, and once more if a target is too close to call. The same seed gives the same result.

    `precision`, such as 0.02 or "2%", is how narrow the intervals on the targets, or else on the times, should be.
    """
    asked = read_precision(precision)
    result = simulation.simulate(scenario, seed, exact, asked)
    tighter = tighter_precision(result, asked)
    return simulation.simulate(scenario, seed, exact, tighter) if tighter else result
