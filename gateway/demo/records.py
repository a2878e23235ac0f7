"""The sample shop's state: JSON records in a SQLite file of its own."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from common.json import json_text, load_json

Record = dict[str, Any]


class RecordNotFound(Exception):
    pass


@dataclass(frozen=True)
class Records:
    """One store's records, inside a transaction."""

    database: sqlite3.Connection
    store: str

    def all(self, kind: str) -> list[Record]:
        query = "SELECT data FROM records WHERE store = ? AND kind = ? ORDER BY rowid"
        return [load_json(data) for (data,) in self.database.execute(query, (self.store, kind))]

    def get(self, kind: str, number: int) -> Record:
        query = "SELECT data FROM records WHERE store = ? AND kind = ? AND id = ?"
        if row := self.database.execute(query, (self.store, kind, str(number))).fetchone():
            record: Record = load_json(row[0])
            return record
        raise RecordNotFound(f"There is no {kind} with the id {number}.")

    def put(self, kind: str, number: int, record: Record) -> Record:
        query = (
            "INSERT INTO records VALUES (?, ?, ?, ?) ON CONFLICT (store, kind, id) DO UPDATE SET data = excluded.data"
        )
        self.database.execute(query, (self.store, kind, str(number), json_text(record)))
        return record


@contextmanager
def open_records(path: Path, store: str) -> Iterator[Records]:
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("CREATE TABLE IF NOT EXISTS records (store, kind, id, data, UNIQUE (store, kind, id))")
        yield Records(database, store)
