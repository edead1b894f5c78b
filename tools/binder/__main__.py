import sys

from tools.binder.rehearsal import main

sys.exit(main(sys.argv[1:]))
