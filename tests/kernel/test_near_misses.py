"""Steps that are refused by one condition alone, which random arguments seldom meet."""

import pytest

from calculus.kernel.counterfactual import consistency, exclusion, independence, invariance
from calculus.kernel.probability import marginalisation
from calculus.kernel.theorem import Refused
from grammar.syntax import TARGET
from tests.kernel.helpers import Setting

s = Setting("S -> X -> Y; Z; W", "transport: S")


@pytest.mark.parametrize("rule", [exclusion, consistency])
def test_the_same_events_in_another_population_are_another_term(rule):
    with pytest.raises(Refused):
        rule(s.graph, s("P(x[z])"), s("P*(x)"))


def test_only_outcomes_are_split_off_or_summed_out():
    with pytest.raises(Refused, match="outcomes"):
        independence(s.graph, s("P(y[x], z)"), s.events("w"))
    with pytest.raises(Refused, match="outcomes"):
        marginalisation(s.graph, s("P(y)"), s.events("w"))


def test_invariance_assumes_that_its_condition_is_possible_in_both_populations():
    theorem = invariance(s.graph, s("P(z | y[x], x')"), TARGET)
    assert theorem.nonzero == (s("P(y[x], x')"), s("P*(y[x], x')"))
