from movieclf.ui.page import main

main()
