"""The command line behind ``make assignments`` and ``make grade``."""

import argparse
import io
import logging
import sys
from pathlib import Path

from . import commands
from .course import COURSE, Refusal
from .run import TIMEOUT


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m assignments.grader", description="See docs/teaching.md."
    )
    parser.add_argument(
        "--course", type=Path, default=COURSE, help="the folder that holds source/ and release/"
    )
    actions = parser.add_subparsers(dest="action", required=True)
    actions.add_parser("release", help="check each source and write its student version")
    grade = actions.add_parser(
        "grade", help="grade a folder of submissions; this runs the students' code"
    )
    grade.add_argument("assignment", help="its name or number, such as 1-learners or 1")
    grade.add_argument("submissions", help="a folder with one notebook, or one folder, per student")
    grade.add_argument(
        "--out", type=Path, help="where the results go (default: SUBMISSIONS-grades)"
    )
    grade.add_argument(
        "--timeout", type=int, default=TIMEOUT, help="seconds for one cell (default: %(default)s)"
    )
    return parser


def main(arguments: list[str] | None = None) -> None:
    options = _parser().parse_args(arguments)
    course = options.course.expanduser()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # the terminal may lack a letter of a name
    try:
        if options.action == "release":
            commands.release(course)
        elif not (options.assignment and options.submissions):
            raise Refusal(
                "Name the assignment and the folder: "
                "make grade ASSIGNMENT=1 SUBMISSIONS=path/to/folder"
            )
        else:
            commands.grade(
                course, options.assignment, Path(options.submissions), options.out, options.timeout
            )
    except Refusal as refusal:
        sys.exit(str(refusal))
    except PermissionError as error:
        sys.exit(
            f"No access to {error.filename2 or error.filename}. "
            "If it is open in a spreadsheet, close it and run this again."
        )
    except OSError as error:
        sys.exit(f"Cannot use {error.filename or 'a file'}: {error.strerror}.")
    except KeyboardInterrupt:
        logging.getLogger("asyncio").disabled = True  # it would list the abandoned tasks
        sys.exit("Stopped. Nothing is lost: run the same command to go on.")


if __name__ == "__main__":
    main()
