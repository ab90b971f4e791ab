import sys

from idiomary.cli import main

sys.exit(main())
