from movieclf.cli import main

raise SystemExit(main())
