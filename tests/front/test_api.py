import networkx as nx
import pytest

import docalc

FRONT_DOOR = "sum_{z} P(z | x) sum_{x'} P(y | x', z) P(x')"


def test_text_a_path_and_a_networkx_graph_give_the_same_proof(tmp_path):
    path = tmp_path / "p.docalc"
    path.write_text(docalc.example("front-door"))
    graph = nx.DiGraph([("U", "X"), ("X", "Z"), ("Z", "Y"), ("U", "Y")])
    results = [docalc.prove(path.read_text()), docalc.prove(path), docalc.prove(graph, "P(y | do(x))", latent="U")]
    assert [result.formula.text for result in results] == [FRONT_DOOR] * 3
    for result in results:
        docalc.check(result.to_json())


def test_keywords_add_sections():
    result = docalc.prove("example:bow", given="P(Y | do(X))")
    assert (result.verdict, result.formula.text, result.steps) == ("proved", "P(y | do(x))", [])


def test_a_refutation_has_models_and_no_formula():
    result = docalc.prove("example:bow")
    assert (result.verdict, result.formula, result.steps, len(result.models)) == ("refuted", None, [], 2)


def test_bad_input_raises_with_its_place():
    with pytest.raises(docalc.InputError) as raised:
        docalc.prove("graph: X -> Y\nquery: P(y | do(w))")
    assert (raised.value.line, raised.value.column) == (2, 17)


def test_no_time_means_unknown():
    result = docalc.prove("example:napkin", timeout=0)
    assert result.verdict == "unknown" and "tactics: stopped by the time limit" in result.tried
