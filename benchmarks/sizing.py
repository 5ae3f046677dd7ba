"""Disk, processor time and memory of the operator's commands.

python -m benchmarks.sizing CORPUS                     on SQLite
.ci/with-postgres python -m benchmarks.sizing CORPUS   and then moved to PostgreSQL
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

from benchmarks.published import MANAGE, harvested, scratch_home

# A child's peak memory starts from its parent's, and ours holds the corpus. So a small process stands between.
METER = """
import resource, subprocess, sys
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(f"{used.ru_utime + used.ru_stime:7.1f} s of CPU {used.ru_maxrss / 1000:6.0f} MB at most")
sys.exit(status)
"""
POSTGRESQL_SIZE = """
from django.db import connection
(cursor := connection.cursor()).execute("SELECT pg_database_size(current_database())")
print(cursor.fetchone()[0])
"""


def measure(label: str, *command: str, **environment: str) -> None:
    print(f"{label:<28}", end="", flush=True)
    subprocess.run([sys.executable, "-c", METER, *MANAGE, *command], env=os.environ | environment, check=True)


def show(label: str, size: int) -> None:
    print(f"{label:<28}{size / 1e6:7.0f} MB", flush=True)


def size_of(*paths: Path) -> int:
    return sum(path.stat().st_size for path in paths if path.is_file())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--limit", type=int, help="use only this many records")
    options = parser.parse_args()
    postgresql = os.environ.get("DATABASE_URL")
    with scratch_home() as home:
        with harvested(options.corpus, options.limit):
            file = str(home / "backup")
        show("SQLite", size_of(*home.glob("portal.sqlite3*")))
        show("embedded index", size_of(*home.glob("index/serving/*")))
        measure("backup", "backup", file)
        show("the backup", size_of(Path(file)))
        measure("doctor", "doctor", "--no-repair")
        measure("restore, with the index", "restore", file, SP_PORTAL_HOME=str(home / "restored"))
        if postgresql:
            os.environ["DATABASE_URL"] = postgresql
            measure("move_to_postgresql", "move_to_postgresql")
            show("PostgreSQL", int(subprocess.check_output([*MANAGE, "shell", "-v", "0", "-c", POSTGRESQL_SIZE])))
            measure("backup of PostgreSQL", "backup", f"{file}-2")
            measure("doctor on PostgreSQL", "doctor", "--no-repair")


if __name__ == "__main__":
    main()
