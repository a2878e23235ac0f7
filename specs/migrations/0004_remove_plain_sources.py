"""Apart from the migration that fills the new columns: PostgreSQL alters no table that has checks pending."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("specs", "0003_encrypt_sources")]

    operations = [
        migrations.RemoveField("api", "source"),
        migrations.RemoveField("revision", "source"),
        migrations.RemoveField("revision", "paths"),
        migrations.RemoveField("revision", "archive"),
        migrations.RemoveField("importrun", "new_api"),
    ]
