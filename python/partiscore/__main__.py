"""`python -m partiscore`."""

import sys

from partiscore._cli.main import main

if __name__ == "__main__":
    sys.exit(main())
