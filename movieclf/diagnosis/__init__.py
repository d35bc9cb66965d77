"""Why softmax fails on given numbers, and what mends it.

`judge` says whether a row is wrong, and `causes` why. `row` and `steps` lay one row out, `fixes`
tries the remedies, and `report` gathers it all.
"""
