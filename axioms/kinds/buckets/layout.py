"""A counterexample on buckets as a table."""

from allocators.labels import group_name
from axioms.core.counterexample import MOST_ROWS, Counterexample
from axioms.core.documents import Document, TextTable, Together
from axioms.core.wording import count, number, probability


def bucket_tables(found: Counterexample) -> Document:
    """One table for both runs, with an arrow at the buckets that a breach names."""
    rows = found.rows()
    shown = found.telling_rows(MOST_ROWS)
    changed = [row for row in rows if row.before and row.after] if len(found.problems) > 1 else []
    renamed = any(r.before.group != r.after.group for r in changed)
    resized = len(found.problems) > 1 and any(
        not (row.before and row.after and row.before.size == row.after.size) for row in rows
    )
    header = ["group", "probability", "people"]
    header += ["share before" if len(found.problems) > 1 else "share"] if found.shares else []
    header += ["group after"] * renamed + ["people after"] * resized
    header += ["share after"] * (len(found.problems) > 1)
    table = [[*header, ""]]
    for row in shown:
        cells = [group_name(row.bucket.group), probability(row.bucket.probability)]
        cells.append(number(row.before.size) if row.before else "0")
        cells += [number(row.old) if row.before else "-"] if found.shares else []
        cells += [group_name(row.after.group) if row.after else "-"] * renamed
        cells += [number(row.after.size) if row.after else "0"] * resized
        cells += [number(row.new) if row.after else "-"] if len(found.problems) > 1 else []
        table.append([*cells, "<-" if row.affected else ""])
    more = f"and {count(len(rows) - len(shown), 'more bucket')}" if len(shown) < len(rows) else ""
    return [Together([TextTable(table), more])]
