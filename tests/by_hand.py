"""Games stepped through the parts' own methods, with no scores or checks: several times quicker to compile than `play`.

For tests of a rule. That each part plays the same in the engine is tested in test_catalogue.py.
"""

import functools
from types import SimpleNamespace

import jax
import jax.numpy as jnp
import numpy as np

import oljax as ol
from oljax.core.outcomes import Turn
from oljax.core.pairing import pair
from oljax.core.parts import split, to_device
from oljax.core.spec import Facts

_QUICK_TO_COMPILE = {"xla_backend_optimization_level": 0}
if jax.__version_info__ < (0, 11):
    _QUICK_TO_COMPILE["xla_cpu_use_fusion_emitters"] = False


def keys(*shape, seed=0):
    return jax.random.wrap_key_data(np.random.default_rng(seed).integers(2**32, size=(*shape, 2), dtype=np.uint32))


def by_hand(learner, environment, games=None, *, rounds=None, feedback=None, seed=0):
    """As a transcript, with a leading axis of games if they are asked for. Feedback must come at once."""
    pairing = pair(learner, environment, feedback, rounds)
    spec = pairing.spec.replace(facts=Facts())
    structure, numbers = split((pairing.learner, pairing.environment, pairing.feedback, spec))
    drawn = keys(games or 1, 1 + spec.horizon, 5, seed=seed)
    played, failed = jax.device_get(_play(structure, list(map(to_device, numbers)), drawn))
    assert not any(each.any() for each in failed.values())
    return SimpleNamespace(**(played if games else jax.tree.map(lambda leaf: leaf[0], played)))


@functools.partial(jax.jit, static_argnums=0, compiler_options=_QUICK_TO_COMPILE)
def _play(structure, numbers, drawn):
    learner, environment, feedback, spec = structure.fill(numbers)

    def step(states, inputs):
        (own, world), (t, key) = states, inputs
        context = environment.show(world, t, environment.draw_context(key[0]))
        play = ol.Play.of(learner.act(own, t, context, learner.draw(key[1]))).drawn(key[2])
        forecast = play.shares(spec.size) if environment.adaptive else None
        outcome = environment.respond(world, t, context, forecast, environment.draw(key[3]))
        _, record = feedback.deliver(None, Turn(t, context, play, outcome), learner.needs, feedback.draw(key[4]))
        after = learner.update(own, t, context, play, record.observation)
        return (after, environment.update(world, t, context, play, outcome)), {
            "context": context,
            "probabilities": play.probabilities,
            "action": play.action,
            "loss": outcome.paid(play).astype(float),
            "losses": outcome.losses().astype(float),
            "label": getattr(outcome, "label", None),
            "diagnostics": dict(learner.diagnostics(own, t, context)),
        }

    def game(index, drawn):
        start = learner.init(spec, drawn[0, 0]), environment.init(spec, drawn[0, 1], index)
        (own, _), played = jax.lax.scan(step, start, (jnp.arange(len(drawn) - 1, dtype=jnp.int32), drawn[1:]))
        return played, dict(learner.failures(own))

    return jax.vmap(game)(jnp.arange(len(drawn), dtype=jnp.int32), drawn)
