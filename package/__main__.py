"""`python -m questgym` is the `questgym` command."""

from .scripts.main import main

if __name__ == "__main__":
    raise SystemExit(main())
