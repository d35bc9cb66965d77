"""Softmax regression.

`labels` gathers the films that have a genre, `features` turns their counts into inputs,
`objective` says what is minimised, and `search` does so. `training` puts those together into a
`model`; `replay` keeps its steps, `validation` measures it, and `reasons` and `maps` explain it.
"""
