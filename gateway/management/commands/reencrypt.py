"""`portaria reencrypt`: encrypts the stored secrets again with the first key."""

from typing import Any

from common.encryption import WrongKey
from gateway.management import base
from gateway.upkeep.rotation import rotate


class Command(base.Command):
    help = "Encrypts every stored secret with the first encryption key. Give that key to every running server first."

    def handle(self, **options: Any) -> None:
        rotation = rotate()
        for column, count in rotation.rewritten.items():
            self.stdout.write(f"{column}: {count:,} encrypted again")
        if rotation.unreadable:
            found = ", ".join(f"{count:,} in {column}" for column, count in rotation.unreadable.items())
            raise WrongKey(
                f"No key opens some values, which stay as they were: {found}. Add their key and run it again."
            )
        if rotation.rewritten:
            self.stdout.write("Run it again before removing a key: a value may have been saved meanwhile.")
        else:
            self.stdout.write("Everything is encrypted with the first key. Only older backups need the others.")
