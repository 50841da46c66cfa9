"""Start CNeural's window."""

from gui.app import main

if __name__ == "__main__":
    raise SystemExit(main())
