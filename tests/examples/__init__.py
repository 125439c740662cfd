"""Examples for the catalogue's conformance tests: one file for each setting, named after it.

Each file has a list `EXAMPLES`. An entry is a learner, an environment, or a tuple `(learner, environment)` or
`(learner, environment, feedback)`, which checks the learner. An environment is checked when it stands alone, or, if it
never does, against the learner of the first tuple that holds it. Reuse the sizes below: new shapes cost compile time.

A learner that needs no argument but a class `H` may be left out: it then plays its setting's usual game.
"""

MEANS = [0.3, 0.5, 0.6]
POINTS = 7
