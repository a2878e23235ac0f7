import uuid

import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
        # For speed alone: each of these re-renders every model tied to a user, so they go before ours exist.
        ("oauth2_provider", "0022_refreshtoken_token_family_index"),
    ]

    operations = [
        migrations.CreateModel(
            name="Api",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("stamp", models.UUIDField(default=uuid.uuid4, editable=False)),
                (
                    "slug",
                    models.CharField(
                        help_text="Starts the name of each of its tools. It cannot be changed.",
                        max_length=12,
                        unique=True,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^[a-z][a-z0-9]{0,11}\\Z",
                                "Use up to 12 lower-case letters and digits, starting with a letter.",
                            )
                        ],
                        verbose_name="short name",
                    ),
                ),
                ("title", models.CharField(blank=True, max_length=200, verbose_name="title")),
                ("pack_name", models.CharField(blank=True, max_length=50, verbose_name="pack")),
                (
                    "source",
                    models.TextField(
                        blank=True, help_text="A URL, or a file or folder on the server.", verbose_name="source"
                    ),
                ),
                (
                    "overlay",
                    models.TextField(
                        blank=True, help_text="An OpenAPI Overlay, in YAML or JSON.", verbose_name="overlay"
                    ),
                ),
                (
                    "hosts",
                    models.JSONField(
                        blank=True,
                        default=list,
                        help_text="Requests go to these hosts, and the pack's, only.",
                        verbose_name="approved hosts",
                    ),
                ),
                ("compiler", models.CharField(editable=False, max_length=64)),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name="added"),
                ),
            ],
            options={
                "verbose_name": "API",
                "verbose_name_plural": "APIs",
                "ordering": ["slug"],
            },
        ),
        migrations.CreateModel(
            name="AuditEntry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("at", models.DateTimeField(db_index=True, default=django.utils.timezone.now, verbose_name="when")),
                ("actor", models.CharField(max_length=200, verbose_name="who")),
                ("action", models.CharField(max_length=50, verbose_name="action")),
                ("tenant_slug", models.CharField(blank=True, db_index=True, max_length=50, verbose_name="store")),
                ("target", models.CharField(max_length=300, verbose_name="what")),
                ("details", models.JSONField(default=dict, verbose_name="details")),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name": "audit entry",
                "verbose_name_plural": "audit trail",
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Revision",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="imported")),
                ("digest", models.CharField(max_length=64, verbose_name="digest")),
                ("archive", models.BinaryField()),
                ("paths", models.JSONField(default=list)),
                ("compiler", models.CharField(max_length=64)),
                ("source", models.TextField(blank=True, verbose_name="source")),
                ("validators", models.JSONField(default=dict)),
                ("overlay", models.TextField(blank=True, verbose_name="overlay")),
                ("report_data", models.BinaryField()),
                (
                    "api",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="revisions",
                        to="specs.api",
                        verbose_name="API",
                    ),
                ),
            ],
            options={
                "verbose_name": "revision",
                "verbose_name_plural": "revisions",
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="ImportRun",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("slug", models.CharField(db_index=True, max_length=12, verbose_name="API")),
                ("new_api", models.JSONField(null=True)),
                ("upload_name", models.CharField(blank=True, max_length=200)),
                ("upload", models.BinaryField(default=b"")),
                ("actor", models.CharField(max_length=200, verbose_name="started by")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Waiting to start"),
                            ("running", "Running"),
                            ("unchanged", "Nothing changed"),
                            ("done", "Done"),
                            ("suspect", "Suspect"),
                            ("failed", "Failed"),
                        ],
                        default="queued",
                        max_length=9,
                        verbose_name="result",
                    ),
                ),
                ("cause", models.TextField(blank=True, verbose_name="cause")),
                ("documents_done", models.PositiveIntegerField(default=0)),
                ("documents", models.PositiveIntegerField(default=0)),
                ("started_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="started")),
                ("finished_at", models.DateTimeField(null=True, verbose_name="finished")),
                ("rolled_back_at", models.DateTimeField(null=True, verbose_name="rolled back")),
                (
                    "api",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="runs", to="specs.api"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "revision",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="runs", to="specs.revision"
                    ),
                ),
            ],
            options={
                "verbose_name": "import",
                "verbose_name_plural": "import history",
                "ordering": ["-id"],
            },
        ),
        migrations.AddField(
            model_name="api",
            name="revision",
            field=models.ForeignKey(
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="specs.revision",
            ),
        ),
        migrations.CreateModel(
            name="Tool",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=46, unique=True, verbose_name="name")),
                ("retired_at", models.DateTimeField(editable=False, null=True, verbose_name="retired")),
                ("route_data", models.JSONField(default=list, editable=False)),
                ("title", models.CharField(blank=True, max_length=120, verbose_name="title")),
                ("description", models.TextField(blank=True, max_length=1024, verbose_name="description")),
                (
                    "risk",
                    models.CharField(
                        blank=True,
                        choices=[("read", "Read"), ("write", "Write"), ("destructive", "Destructive")],
                        max_length=11,
                        verbose_name="risk",
                    ),
                ),
                ("idempotent", models.BooleanField(blank=True, null=True, verbose_name="safe to repeat")),
                ("open_world", models.BooleanField(blank=True, null=True, verbose_name="reaches outside the store")),
                (
                    "api",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="tools",
                        to="specs.api",
                        verbose_name="API",
                    ),
                ),
            ],
            options={
                "verbose_name": "tool",
                "verbose_name_plural": "tools",
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="ToolVersion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="created")),
                ("definition", models.BinaryField()),
                ("compiler", models.CharField(max_length=64)),
                ("occurrence", models.PositiveSmallIntegerField(default=0)),
                ("document", models.TextField(verbose_name="document")),
                ("method", models.CharField(max_length=7, verbose_name="method")),
                ("path", models.TextField(verbose_name="path")),
                ("title", models.TextField(verbose_name="title")),
                ("area", models.TextField(verbose_name="area")),
                (
                    "risk",
                    models.CharField(
                        choices=[("read", "Read"), ("write", "Write"), ("destructive", "Destructive")],
                        max_length=11,
                        verbose_name="risk",
                    ),
                ),
                (
                    "revision",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="versions",
                        to="specs.revision",
                        verbose_name="revision",
                    ),
                ),
                (
                    "tool",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="versions",
                        to="specs.tool",
                        verbose_name="tool",
                    ),
                ),
            ],
            options={
                "verbose_name": "tool version",
                "verbose_name_plural": "tool versions",
                "ordering": ["-id"],
            },
        ),
        migrations.AddField(
            model_name="tool",
            name="held",
            field=models.ForeignKey(
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="specs.toolversion",
            ),
        ),
        migrations.AddField(
            model_name="tool",
            name="serving",
            field=models.ForeignKey(
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="specs.toolversion",
            ),
        ),
        migrations.CreateModel(
            name="Change",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("difference_data", models.JSONField(default=list)),
                ("hosts", models.JSONField(default=list)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting for review"),
                            ("applied", "Went live by itself"),
                            ("accepted", "Accepted"),
                            ("rejected", "Rejected"),
                            ("superseded", "Overtaken by a later refresh"),
                        ],
                        db_index=True,
                        max_length=10,
                        verbose_name="status",
                    ),
                ),
                ("decided_by", models.CharField(blank=True, max_length=200, verbose_name="decided by")),
                ("decided_at", models.DateTimeField(null=True, verbose_name="decided")),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="changes",
                        to="specs.importrun",
                        verbose_name="import",
                    ),
                ),
                (
                    "tool",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="changes",
                        to="specs.tool",
                        verbose_name="tool",
                    ),
                ),
                (
                    "after",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="specs.toolversion"
                    ),
                ),
                (
                    "before",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="specs.toolversion"
                    ),
                ),
            ],
            options={
                "verbose_name": "change",
                "verbose_name_plural": "changes",
                "ordering": ["-id"],
            },
        ),
    ]
