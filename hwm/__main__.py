"""`python -m hwm` is the `hwm` command."""

import sys

from hwm.cli.app import main

if __name__ == "__main__":
    sys.exit(main())
