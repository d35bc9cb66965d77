"""Files of films in, results out.

`delimited` and `workbooks` give cells, `layout` finds the header, `roles` decides what each column
is, `table` puts it together, and `results` writes it out classified.
"""
