"""`python -m cneural` is the `cneural` command."""

from .cli import main

raise SystemExit(main())
