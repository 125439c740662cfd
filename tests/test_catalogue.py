"""Every public learner and environment, as the catalogue finds them. Their settings are in tests/examples."""

import inspect
import itertools
import pkgutil
import re
from importlib import import_module

import jax
import pytest

import oljax as ol
from oljax import catalogue
from tests import examples
from tests.examples.contextual import LINEAR

ROUNDS = 4


def modules_of(package):
    return [import_module(f"{package.__name__}.{module.name}") for module in pkgutil.iter_modules(package.__path__)]


def is_player(value):
    return inspect.isclass(value) and issubclass(value, ol.Learner | ol.Environment) and not inspect.isabstract(value)


def default_case(entry):
    """For a learner that needs no argument but a class, its setting's usual game."""
    required = [name for name, each in entry.signature.parameters.items() if each.default is each.empty]
    if entry.kind != "learner" or required not in ([], ["H"]):
        return []
    learner = entry.value(*[ol.classes.thresholds(examples.POINTS)] * len(required))
    usual = {"bandits": ol.bandits.BernoulliRewards(examples.MEANS), "contextual": LINEAR}
    return [(learner, usual[entry.module]) if entry.module in usual else learner]


def gather_cases():
    cases = [entry for module in modules_of(examples) for entry in module.EXAMPLES]
    listed = {type(case[0] if isinstance(case, tuple) else case) for case in cases}
    cases += [case for entry in catalogue.entries() if entry.value not in listed for case in default_case(entry)]
    learners = [case if isinstance(case, tuple) else (case,) for case in cases if not isinstance(case, ol.Environment)]
    environments = [(case,) for case in cases if isinstance(case, ol.Environment)]
    for learner, environment, *_ in (case for case in learners if len(case) > 1):
        if all(type(environment) is not type(known[0]) for known in environments):
            environments.append((environment, learner))
    return learners, environments


def name(value):
    kind = value if inspect.isclass(value) else type(value[0])
    return f"{kind.__module__.split('.')[1]}.{kind.__name__}"


ENTRIES = {entry.name: entry for entry in catalogue.entries()}
PUBLIC = {entry.value for entry in ENTRIES.values() if entry.kind in ("learner", "environment")}
LEARNER_CASES, ENVIRONMENT_CASES = gather_cases()
EXAMPLE_OF = {type(case[0]): case[0] for case in LEARNER_CASES + ENVIRONMENT_CASES}


def test_the_catalogue_finds_each_setting():
    assert {ol.experts.Hedge, ol.bandits.BernoulliRewards, ol.classification.Halving} <= PUBLIC
    assert ol.classification.Classifier not in PUBLIC


def test_the_catalogue_misses_nothing_that_a_package_holds():
    packages = [module for module in modules_of(ol) if hasattr(module, "__path__")]
    held = {value for package in packages for key, value in vars(package).items() if key[0] != "_" and is_player(value)}
    assert held == PUBLIC


def test_an_entry_is_read_from_the_code():
    halving, kinds = ENTRIES["classification.Halving"], ["classes.thresholds", "feedback.Delayed", "convex.Ball"]
    assert (halving.parameters, halving.feedback) == (["H"], "the label")
    assert halving.summary.startswith("Follow the majority")
    assert halving.guarantee.startswith("at most floor(log2 |H|) mistakes")
    assert halving.sources == ["Barzdin and Freivalds 1972", "Littlestone 1988"]
    assert [ENTRIES[name].kind for name in kinds] == ["class", "feedback", "part"]


def test_the_stated_needs_are_those_of_an_instance():
    for entry in ENTRIES.values():
        if entry.kind == "learner" and entry.value in EXAMPLE_OF:
            example = EXAMPLE_OF[entry.value]
            assert (example.learner.needs if entry.needs is None else entry.needs) == example.needs, entry.name
            assert entry.feedback != "none" or not example.needs, entry.name


def test_the_table_has_five_cells_for_each_learner():
    rows = [re.split(r"(?<!\\)\|", line)[1:-1] for line in catalogue.learner_table().splitlines()[2:]]
    assert len(rows) == sum(issubclass(kind, ol.Learner) for kind in PUBLIC)
    assert all(len(row) == 5 and all(map(str.strip, row[:4])) for row in rows)
    assert "| `Exp3` | bandits | its own loss |" in catalogue.learner_table("bandits")
    assert "`Halving`" not in catalogue.learner_table("bandits")


def test_everything_public_has_an_example():
    assert not sorted(map(name, PUBLIC - EXAMPLE_OF.keys())), "give the arguments of each in tests/examples/"


@pytest.mark.parametrize("case", LEARNER_CASES, ids=name)
def test_learner_conforms(case):
    ol.testing.check_learner(*case[:2], feedback=case[2] if len(case) > 2 else None, rounds=ROUNDS)


@pytest.mark.parametrize("case", ENVIRONMENT_CASES, ids=name)
def test_environment_conforms(case):
    ol.testing.check_environment(*case, rounds=ROUNDS)


def test_no_two_classes_share_a_treedef():
    """If two did, jit could run the code of one for the other."""
    treedefs = [jax.tree.structure(example) for example in EXAMPLE_OF.values()]
    assert not [pair for pair in itertools.combinations(treedefs, 2) if pair[0] == pair[1]]


@pytest.mark.parametrize("kind", sorted(PUBLIC, key=name), ids=name)
def test_docstring_has_an_example_and_a_learners_has_a_guarantee(kind):
    text = vars(kind).get("__doc__") or ""
    assert re.search(rf">>> .*\b{kind.__name__}\b", text)
    assert "Guarantee" in text or not issubclass(kind, ol.Learner)
