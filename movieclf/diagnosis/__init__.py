"""Why softmax fails on given numbers, and what mends it.

`judge` finds each row's cause, `causes` words it, `row` and `steps` lay one row out, `fixes`
tries the remedies, and `report` gathers it all.
"""
