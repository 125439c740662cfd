"""Whether `update` keeps what it works out. It is read from the traced code, so no run of luck can hide or fake it."""

from typing import Any

import jax
from jax.extend.core import Jaxpr

from oljax.core.feedback import Record
from oljax.core.game import Game
from oljax.core.outcomes import Turn
from oljax.core.parts import split, to_device

_ADVICE = "JAX arrays never change in place: write `x = x.at[i].add(...)`, and return the new x"


def require_learning(game: Game, state: Any, turn: Turn) -> None:
    structure, numbers = split(game.learner)
    learner = structure.fill(list(map(to_device, numbers)))
    record = game.feedback.record(turn, learner.needs)

    def update(state: Any, record: Record) -> Any:
        return learner.update(state, record.t, record.context, record.play, record.observation)

    def act(state: Any, record: Record) -> Any:
        return learner.act(state, record.t, record.context, learner.draw(jax.random.key(0)))

    paths = [jax.tree_util.keystr(path) for path, _ in jax.tree.leaves_with_path(state)]
    code = jax.make_jaxpr(update)(state, record).jaxpr
    unchanged = {id(old): path for path, old, new in zip(paths, code.invars, code.outvars, strict=False) if old is new}
    used = _used(code)
    for step in code.eqns:
        dropped = step.primitive.name.startswith("scatter") and id(step.outvars[0]) not in used
        if dropped and (path := unchanged.get(id(step.invars[0]))) is not None:
            raise AssertionError(f"update drops the result of `.at[...]` on state{path}. {_ADVICE}")
    if paths and len(unchanged) == len(paths) and learner.needs:
        code = jax.make_jaxpr(act)(state, record).jaxpr
        if _used(code) & {*map(id, code.invars[: len(paths)])}:
            raise AssertionError(
                f"update returns the state unchanged whatever it is shown, so the learner never learns. {_ADVICE}. "
                "If it is meant to ignore feedback, say `needs = ()`"
            )


def _used(code: Jaxpr) -> set[int]:
    return {*map(id, code.outvars), *(id(each) for step in code.eqns for each in step.invars)}
