import argparse
import os
import sys

# The model reads a file of curves when it is imported.
parser = argparse.ArgumentParser(prog="tools/prove", add_help=False)
parser.add_argument("--curves", metavar="FILE")
if curves := parser.parse_known_args()[0].curves:
    os.environ["KUMMER_CURVES"] = os.path.abspath(curves)

from .command import main  # noqa: E402

if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
