import uuid

import django.contrib.auth.models
import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import tenants.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        ("specs", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Tenant",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("stamp", models.UUIDField(default=uuid.uuid4, editable=False)),
                ("name", models.CharField(max_length=200, verbose_name="name")),
                (
                    "slug",
                    models.CharField(
                        help_text="Part of the store's MCP URL. It cannot be changed.",
                        max_length=50,
                        unique=True,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^[a-z0-9][a-z0-9_-]*\\Z",
                                "Use lower-case letters, digits, hyphens and underscores, with no spaces.",
                            )
                        ],
                        verbose_name="short name",
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[("active", "Active"), ("suspended", "Suspended"), ("closed", "Closed")],
                        default="active",
                        max_length=9,
                        verbose_name="status",
                    ),
                ),
                ("enable", models.JSONField(blank=True, default=list, verbose_name="also enable")),
                ("disable", models.JSONField(blank=True, default=list, verbose_name="always disable")),
                ("pinned", models.JSONField(blank=True, default=list, verbose_name="pinned tools")),
                (
                    "listing",
                    models.CharField(
                        choices=[
                            ("auto", "Automatic: search above 50 tools"),
                            ("direct", "List every tool"),
                            ("search", "Agents search for tools"),
                        ],
                        default="auto",
                        max_length=6,
                        verbose_name="listing",
                    ),
                ),
                (
                    "writes",
                    models.CharField(
                        choices=[
                            ("deny", "Refuse every write"),
                            ("approve", "Every write needs approval"),
                            ("approve-destructive", "Destructive writes need approval"),
                            ("allow", "Allow every write"),
                        ],
                        default="approve-destructive",
                        max_length=19,
                        verbose_name="writes",
                    ),
                ),
                (
                    "personal_data",
                    models.CharField(
                        choices=[("mask", "Mask"), ("show", "Show")],
                        default="mask",
                        max_length=4,
                        verbose_name="shoppers' personal data",
                    ),
                ),
                (
                    "oauth",
                    models.BooleanField(
                        default=False,
                        help_text="Lets the store's staff connect claude.ai, ChatGPT and others by OAuth, with no key.",
                        verbose_name="sign-in for chat apps",
                    ),
                ),
                ("per_minute", models.PositiveBigIntegerField(default=600, verbose_name="calls a minute")),
                ("per_day", models.PositiveBigIntegerField(default=100000, verbose_name="calls a day")),
                ("concurrent", models.PositiveIntegerField(default=16, verbose_name="calls at once")),
                (
                    "result_characters",
                    models.PositiveIntegerField(
                        default=40000,
                        help_text="In characters. Longer replies are cut.",
                        validators=[
                            django.core.validators.MinValueValidator(2000),
                            django.core.validators.MaxValueValidator(2000000),
                        ],
                        verbose_name="longest result",
                    ),
                ),
                (
                    "time_zone",
                    models.CharField(
                        blank=True,
                        help_text="The daily quota resets at midnight there; in UTC if empty.",
                        max_length=60,
                        validators=[tenants.models.validate_time_zone],
                        verbose_name="time zone",
                    ),
                ),
                (
                    "currency",
                    models.CharField(
                        blank=True,
                        max_length=3,
                        validators=[django.core.validators.RegexValidator("^[A-Z]{3}\\Z", "Use a code such as BRL.")],
                        verbose_name="currency",
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name="added"),
                ),
            ],
            options={
                "verbose_name": "store",
                "verbose_name_plural": "stores",
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Person",
            fields=[],
            options={
                "verbose_name": "person",
                "verbose_name_plural": "people",
                "proxy": True,
                "indexes": [],
                "constraints": [],
            },
            bases=("auth.user",),
            managers=[
                ("objects", django.contrib.auth.models.UserManager()),
            ],
        ),
        migrations.CreateModel(
            name="StaffToken",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100, verbose_name="name")),
                ("prefix", models.CharField(editable=False, max_length=10, verbose_name="starts with")),
                ("digest", models.CharField(editable=False, max_length=64, unique=True)),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name="created"),
                ),
                ("expires_at", models.DateTimeField(verbose_name="expires")),
                ("revoked_at", models.DateTimeField(editable=False, null=True, verbose_name="revoked")),
                ("last_used_at", models.DateTimeField(editable=False, null=True, verbose_name="last used")),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="person",
                    ),
                ),
            ],
            options={
                "verbose_name": "API token",
                "verbose_name_plural": "API tokens",
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("email", models.EmailField(max_length=254, verbose_name="email")),
                (
                    "role",
                    models.PositiveSmallIntegerField(
                        choices=[(1, "Viewer"), (2, "Operator"), (3, "Owner")], verbose_name="role"
                    ),
                ),
                ("digest", models.CharField(editable=False, max_length=64, unique=True)),
                ("expires_at", models.DateTimeField(verbose_name="expires")),
                (
                    "invited_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="%(class)ss",
                        to="tenants.tenant",
                        verbose_name="store",
                    ),
                ),
            ],
            options={
                "verbose_name": "invitation",
                "verbose_name_plural": "invitations",
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="ToolSet",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=80, unique=True, verbose_name="name")),
                ("description", models.TextField(blank=True, verbose_name="description")),
                ("include", models.JSONField(blank=True, default=list, verbose_name="include")),
                ("exclude", models.JSONField(blank=True, default=list, verbose_name="exclude")),
                (
                    "api",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="starter_sets",
                        to="specs.api",
                    ),
                ),
            ],
            options={
                "verbose_name": "tool set",
                "verbose_name_plural": "tool sets",
                "ordering": ["name"],
            },
        ),
        migrations.AddField(
            model_name="tenant",
            name="toolsets",
            field=models.ManyToManyField(
                blank=True, related_name="tenants", to="tenants.toolset", verbose_name="tool sets"
            ),
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "role",
                    models.PositiveSmallIntegerField(
                        choices=[(1, "Viewer"), (2, "Operator"), (3, "Owner")], verbose_name="role"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="person",
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="%(class)ss",
                        to="tenants.tenant",
                        verbose_name="store",
                    ),
                ),
            ],
            options={
                "verbose_name": "staff member",
                "verbose_name_plural": "staff",
                "ordering": ["id"],
                "constraints": [models.UniqueConstraint(fields=("user", "tenant"), name="one_role_per_store")],
            },
        ),
        migrations.CreateModel(
            name="Connection",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("variables", models.JSONField(blank=True, default=dict, verbose_name="variables")),
                ("encrypted_credentials", models.TextField(blank=True, editable=False)),
                ("credential_names", models.JSONField(default=list, editable=False, verbose_name="stored credentials")),
                (
                    "paced",
                    models.BooleanField(
                        default=True,
                        help_text="Spreads calls out, to protect the storefront.",
                        verbose_name="keep to the upstream's limits",
                    ),
                ),
                (
                    "base_url",
                    models.CharField(
                        blank=True,
                        help_text="For a self-hosted API: replaces the document's server.",
                        max_length=500,
                        verbose_name="base URL",
                    ),
                ),
                (
                    "send_to",
                    models.CharField(
                        blank=True,
                        help_text="A sandbox or proxy that gets every request instead.",
                        max_length=300,
                        verbose_name="send to",
                    ),
                ),
                ("rejected_at", models.DateTimeField(editable=False, null=True, verbose_name="credentials rejected")),
                (
                    "api",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="connections",
                        to="specs.api",
                        verbose_name="API",
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="%(class)ss",
                        to="tenants.tenant",
                        verbose_name="store",
                    ),
                ),
            ],
            options={
                "verbose_name": "connection",
                "verbose_name_plural": "connections",
                "ordering": ["id"],
                "constraints": [models.UniqueConstraint(fields=("tenant", "api"), name="one_connection_per_api")],
            },
        ),
        migrations.CreateModel(
            name="Key",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("read_only", models.BooleanField(default=False, verbose_name="reads only")),
                ("narrowed", models.BooleanField(default=False, editable=False)),
                ("name", models.CharField(max_length=100, verbose_name="name")),
                ("prefix", models.CharField(editable=False, max_length=10, verbose_name="starts with")),
                ("digest", models.CharField(editable=False, max_length=64, unique=True)),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name="created"),
                ),
                ("expires_at", models.DateTimeField(blank=True, null=True, verbose_name="expires")),
                ("per_minute", models.PositiveBigIntegerField(blank=True, null=True, verbose_name="calls a minute")),
                ("per_day", models.PositiveBigIntegerField(blank=True, null=True, verbose_name="calls a day")),
                ("concurrent", models.PositiveIntegerField(blank=True, null=True, verbose_name="calls at once")),
                ("revoked_at", models.DateTimeField(editable=False, null=True, verbose_name="revoked")),
                ("last_used_at", models.DateTimeField(editable=False, null=True, verbose_name="last used")),
                (
                    "owner",
                    models.ForeignKey(
                        blank=True,
                        help_text="A person's key ends when they leave the store. Leave it empty for a service.",
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="person",
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="%(class)ss",
                        to="tenants.tenant",
                        verbose_name="store",
                    ),
                ),
                (
                    "toolsets",
                    models.ManyToManyField(
                        blank=True, related_name="+", to="tenants.toolset", verbose_name="only these tool sets"
                    ),
                ),
            ],
            options={
                "verbose_name": "key",
                "verbose_name_plural": "keys",
                "ordering": ["-id"],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("revoked_at", None)), fields=("tenant", "name"), name="live_key_name"
                    )
                ],
            },
        ),
    ]
