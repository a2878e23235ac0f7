import django.core.validators
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("tenants", "0004_makers_and_departures_from_audit"),
    ]

    operations = [
        migrations.AlterField(
            model_name="key",
            name="concurrent",
            field=models.PositiveIntegerField(
                blank=True,
                null=True,
                validators=[django.core.validators.MinValueValidator(1)],
                verbose_name="calls at once",
            ),
        ),
        migrations.AlterField(
            model_name="key",
            name="per_day",
            field=models.PositiveBigIntegerField(
                blank=True,
                null=True,
                validators=[django.core.validators.MinValueValidator(1)],
                verbose_name="calls a day",
            ),
        ),
        migrations.AlterField(
            model_name="key",
            name="per_minute",
            field=models.PositiveBigIntegerField(
                blank=True,
                null=True,
                validators=[django.core.validators.MinValueValidator(1)],
                verbose_name="calls a minute",
            ),
        ),
    ]
