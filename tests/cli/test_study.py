import re

import equinox as eqx
import optax
import pytest

import oljax as ol
from oljax.cli.study import read_study
from oljax.simulation.study import lay_out
from tests.cli.shell import EXAMPLES, facts, refusal

BASE = {"rounds": "5", "games": "2", "learners": '"Hedge"', "environment": '{type="BernoulliLosses", means=[0.4, 0.6]}'}


@pytest.fixture
def write(tmp_path):
    def write(text, **changes):
        changed = set(re.findall(r"^(\w+)", text, re.MULTILINE))
        kept = [f"{key} = {value}" for key, value in (BASE | changes).items() if key not in changed and value]
        (tmp_path / "a.toml").write_text("\n".join([*kept, text]), encoding="utf-8")
        return tmp_path / "a.toml"

    return write


def grid(path):
    return lay_out(*map(read_study(path).arguments.get, ("learners", "environment", "feedback", "rounds")))


def test_parts_nest_and_a_bare_name_is_a_part_only_where_one_is_expected(write):
    arguments = read_study(
        write("""learners.a = {type="ol.experts.Doubling", learner={type="Sleeping", learner="Hedge"}}
learners.b = {type="PerturbedLeader", noise="gumbel"}
learners.c = {type="SquareCB", model="Linear", optimiser={type="Optax", factory="adam", learning_rate=0.1}}
feedback = {type="Delayed", feedback="Bandit", delay=2}""")
    ).arguments
    expected = {
        "a": ol.experts.Doubling(ol.experts.Sleeping(ol.experts.Hedge())),
        "b": ol.experts.PerturbedLeader(noise="gumbel"),
        "c": ol.contextual.SquareCB(ol.contextual.Linear(), ol.convex.Optax(optax.adam, learning_rate=0.1)),
    }
    assert eqx.tree_equal(arguments["learners"], expected)
    assert eqx.tree_equal(arguments["feedback"], ol.feedback.Delayed(ol.feedback.Bandit(), 2))


def test_a_defined_sweep_is_one_dimension_wherever_it_is_used(write):
    study = grid(
        write("""define.x = {sweep=[0.1, 0.2]}
rounds = {sweep=[5, 9]}
learners = {type="Hedge", eta={use="x"}}
environment = {type="BernoulliLosses", means=[0.5, {use="x"}]}
feedback = {sweep={now="Full", late={type="Delayed", feedback="Full", delay=1}}, name="seen"}""")
    )
    assert study.coords == {"learner": ["Hedge"], "x": [0.1, 0.2], "seen": ["now", "late"], "rounds": [5, 9]}
    for entry in study.entries:
        assert entry.parts[0].eta == pytest.approx(entry.parts[1].means[1])


def test_data_files_are_found_beside_the_study_and_can_be_swept(write, tmp_path):
    (tmp_path / "one.csv").write_text("ann;bob\n0;1\n")
    (tmp_path / "two.csv").write_text("ann;bob\n0;1\n1;1\n")
    text = 'environment = {type="RecordedLosses", data={type="losses", source={sweep=["one.csv", "two.csv"]}, sep=";"}}'
    environments = [entry.parts[1] for entry in grid(write(text, rounds=None)).entries]
    assert [(each.rounds, each.names) for each in environments] == [(1, ("ann", "bob")), (2, ("ann", "bob"))]


def test_a_part_of_a_table_can_be_used(write):
    path = write(f"""define.t = {{type="hypotheses", source='{EXAMPLES / "data/intervals.csv"}'}}
learners = {{type="Halving", H={{type="HypothesisClass", table={{use="t.table"}}, names={{use="t.names"}}}}}}""")
    assert read_study(path).arguments["learners"].H.names[:3] == ("none", "mon", "mon-tue")


def test_a_file_saved_on_windows_is_the_same_study(write):
    path = write('learners = {"Zoë" = "Hedge"}')
    path.write_bytes(path.read_text("utf-8").replace("\n", "\r\n").encode("utf-8-sig"))
    assert facts("run", path, "--check")["runs"] == ["Zoë"]
    path.write_bytes(path.read_text("utf-8-sig").encode("utf-16"))
    assert "UTF-8" in refusal("run", path)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("round = 5", "a.toml: there is no key 'round'. Did you mean 'rounds'?"),
        ('learners = ["Hedge", "ucb1"]', "learners[1]: there is no learner 'ucb1'. Did you mean 'bandits.UCB1'?"),
        ('learners = "experts.UCB1"', "Did you mean 'bandits.UCB1'?"),
        ('learners = "EpsilonGreedy"', "'bandits.EpsilonGreedy' or 'contextual.EpsilonGreedy'"),
        ('learners = "Bandit"', "is no learner"),
        ('learners = [{type="Hedge", etta=1}]', "Did you mean 'eta'?"),
        ('learners = [{typ="Hedge"}]', "Did you mean 'type' for 'typ'?"),
        ('learners.a = {type="Doubling", learner={type="Hedge", eta=-1}}', "learners.a.learner: eta"),
        ('learners.a = {type="Hedge", eta={sweep=[1, -1]}}', "learners.a: eta"),
        ('learners = {type="Hedge", eta={sweep=3}}', "list of values"),
        ('learners = "Halving"', "'H'"),
        ('learners = {type="Optax", factory="optax.adamm"}', "Did you mean 'adam'?"),
        ('learners = {type="Optax", factory="adam", learningrate=1}', "Did you mean 'learning_rate'?"),
        ("learners = 3", "learner"),
        ("learners = []", "at least one"),
        ('feedback = "Bandit"', "Hedge"),
        ('define.rate = 1\nseed = {use="rat"}', "Did you mean 'rate'?"),
        ('define = {a={use="b"}, b={use="a"}}\nseed = {use="a"}', "a uses b uses a"),
        ("[define]\nseed = 4", "move it above"),
        ('environment = {type="RecordedLosses", data={type="losses", source="absent.csv"}}', "no such file"),
        ('output.figures = ["plot_swep"]', "Did you mean 'plot_sweep'?"),
        ('output.figures = [{type="plot", bands="quantiles"}]', "Did you mean 'band'?"),
        ('output.figures = [{file="../a.png"}]', "no folder"),
        ('output.figures = ["plot", "plot"]', "two figures"),
        ('output.tables = ["curves"]', "Did you mean 'curve'?"),
        ('games = "many"', "games"),
        ("devices = [99]", "device"),
        ("rounds = = 3", "line 4"),
    ],
)
def test_a_fault_is_named_with_its_place(write, text, words):
    assert words in refusal("run", write(text))


@pytest.mark.parametrize(
    "value",
    [
        '{type="os.mkdir", path="made"}',
        '{type="experts.learners.hedge.Hedge"}',
        '{type="experts.Hedge.__init__"}',
        '{type="aggregate"}',
        '{type="Optax", factory="os.mkdir", path="made"}',
        '{type="Optax", factory="optax.apply_updates"}',
        """{type="IndexPolicy", function="__import__('os').mkdir('made')"}""",
    ],
)
def test_nothing_but_public_parts_is_called(write, tmp_path, monkeypatch, value):
    monkeypatch.chdir(tmp_path)
    refusal("run", write(f'learners = {{type="Doubling", learner={value}}}'))
    assert [path.name for path in tmp_path.iterdir()] == ["a.toml"]


def test_the_manuals_studies_are_sound(tmp_path):
    studies = re.findall(r"```toml\n(.*?)```", (EXAMPLES.parent / "docs/command.md").read_text("utf-8"), re.DOTALL)
    (tmp_path / "data").mkdir()
    (tmp_path / "data/demand.csv").write_bytes((EXAMPLES / "data/demand.csv").read_bytes())
    assert studies
    for text in studies:
        (tmp_path / "a.toml").write_text(text)
        assert facts("run", tmp_path / "a.toml", "--check")["runs"]
