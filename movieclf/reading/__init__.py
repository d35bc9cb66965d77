"""Text and files in, checked arrays out.

Scores: `vectors` reads text, and `npy` files. Tables: `delimited` and `workbooks` give cells,
`layout` finds the header, `roles` decides what each column is, and `tables` puts it together.
"""
