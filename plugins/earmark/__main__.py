from earmark.commands.main import main

raise SystemExit(main())
