"""CSV, as spreadsheets save it and as they can safely open it."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

SEPARATORS = ",;\t|"
LINES_ABOVE_HEADER = 50
# A spreadsheet runs a cell that starts like a formula. An apostrophe in front makes it text.
_FORMULA = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")


class TableError(ValueError):
    """Its message names the line and the cause."""


def read_table(source: str | Path | IO[bytes], required: Sequence[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """Yields each row's line number and its values by column, such as `base_url` for "Base URL".

    The header is the first line that has the `required` columns, whichever separator it uses.
    """
    try:
        binary = open(source, "rb") if isinstance(source, str | Path) else source  # noqa: SIM115
        with io.TextIOWrapper(binary, encoding="utf-8-sig", newline="") as lines:
            yield from _rows(lines, required)
    except UnicodeDecodeError:
        raise TableError("The file is not UTF-8 text. Save it as “CSV UTF-8”.") from None
    except csv.Error as error:
        raise TableError(f"The file is not CSV: {error}.") from None
    except OSError as error:
        raise TableError(f"{source} cannot be read: {error.strerror}.") from None


def _rows(lines: Iterator[str], required: Sequence[str]) -> Iterator[tuple[int, dict[str, str]]]:
    header_line, separator, columns = _find_header(lines, required)
    if twice := [name for name in columns if name and columns.count(name) > 1]:
        raise TableError(f"Line {header_line}: the column “{twice[0]}” appears twice.")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    for cells in reader:
        number, cells = header_line + reader.line_num, [cell.strip() for cell in cells]
        if any(cells[len(columns) :]):
            raise TableError(f"Line {number} has more values than the header has columns. Is a quote missing?")
        is_header_again = _column(cells[0] if cells else "") == columns[0] and list(map(_column, cells)) == columns
        if any(cells) and not is_header_again:
            values = (cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell for cell in cells)
            yield number, dict.fromkeys(columns, "") | dict(zip(columns, values, strict=False))


def _find_header(lines: Iterator[str], required: Sequence[str]) -> tuple[int, str, list[str]]:
    for number, line in enumerate(islice(lines, LINES_ABOVE_HEADER), 1):
        for separator in SEPARATORS:
            columns = [_column(cell) for cell in next(csv.reader([line], delimiter=separator), [])]
            if set(required) <= set(columns):
                return number, separator, columns
    raise TableError(f"No header was found with these columns: {', '.join(required)}.")


def _column(cell: str) -> str:
    return re.sub(r"[\s_-]+", "_", cell.strip().strip('"').lower())


def csv_lines(header: Sequence[str], rows: Iterable[Iterable[Any]]) -> Iterator[str]:
    class Echo:
        def write(self, line: str) -> str:
            return line

    writer = csv.writer(Echo())
    for row in chain([header], rows):
        yield writer.writerow(f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row)


def save_lines(path: Path, lines: Iterable[str]) -> None:
    try:
        with open(path, "w", encoding="utf-8", newline="") as file:
            file.writelines(lines)
    except OSError as error:
        raise TableError(f"{path} cannot be written: {error.strerror}.") from None
