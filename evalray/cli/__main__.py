from evalray.cli.main import main

raise SystemExit(main())
