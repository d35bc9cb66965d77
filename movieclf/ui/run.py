"""The entry script of `movieclf app`. Streamlit reads the .streamlit folder beside it."""

from movieclf.ui.page import main

main()
