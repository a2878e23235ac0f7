import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("tenants", "0002_cache_table"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
        migrations.swappable_dependency(settings.OAUTH2_PROVIDER_APPLICATION_MODEL),
        migrations.swappable_dependency(settings.OAUTH2_PROVIDER_GRANT_MODEL),
        migrations.swappable_dependency(settings.OAUTH2_PROVIDER_REFRESH_TOKEN_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Grant",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("read_only", models.BooleanField(default=False, verbose_name="reads only")),
                ("narrowed", models.BooleanField(default=False, editable=False)),
                ("client_name", models.CharField(max_length=100, verbose_name="app")),
                ("destination", models.CharField(max_length=255, verbose_name="sends you back to")),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name="connected"),
                ),
                ("renewed_at", models.DateTimeField(editable=False, null=True, verbose_name="last renewed")),
                (
                    "client",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="grants",
                        to=settings.OAUTH2_PROVIDER_APPLICATION_MODEL,
                    ),
                ),
                (
                    "code",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.OAUTH2_PROVIDER_GRANT_MODEL,
                    ),
                ),
                (
                    "refresh_token",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.OAUTH2_PROVIDER_REFRESH_TOKEN_MODEL,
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
                "verbose_name": "connected app",
                "verbose_name_plural": "connected apps",
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Approval",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("uid", models.UUIDField(default=uuid.uuid4, editable=False, unique=True, verbose_name="id")),
                ("caller", models.CharField(max_length=200, verbose_name="caller")),
                ("caller_identity", models.CharField(max_length=40)),
                ("tool", models.CharField(max_length=64, verbose_name="tool")),
                (
                    "risk",
                    models.CharField(
                        choices=[("read", "Read"), ("write", "Write"), ("destructive", "Destructive")],
                        max_length=11,
                        verbose_name="risk",
                    ),
                ),
                ("fingerprint", models.CharField(max_length=64)),
                ("encrypted_request", models.TextField(blank=True)),
                ("encrypted_result", models.TextField(blank=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "Waiting"),
                            ("running", "Being sent"),
                            ("done", "Approved and done"),
                            ("failed", "Approved, but not done"),
                            ("unknown", "Outcome unknown"),
                            ("rejected", "Rejected"),
                            ("expired", "Expired"),
                        ],
                        db_index=True,
                        default="pending",
                        max_length=8,
                        verbose_name="status",
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="asked")),
                ("expires_at", models.DateTimeField(verbose_name="expires")),
                ("decided_by", models.CharField(blank=True, max_length=200, verbose_name="decided by")),
                ("decided_at", models.DateTimeField(null=True, verbose_name="decided")),
                ("reason", models.CharField(blank=True, max_length=500, verbose_name="reason")),
                ("call_uid", models.UUIDField(null=True)),
                (
                    "tenant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="approvals",
                        to="tenants.tenant",
                        verbose_name="store",
                    ),
                ),
            ],
            options={
                "verbose_name": "approval",
                "verbose_name_plural": "approvals",
                "ordering": ["-id"],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("status__in", ["pending", "running"])),
                        fields=("tenant", "fingerprint"),
                        name="one_open_request",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Call",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("uid", models.UUIDField(default=uuid.uuid4, editable=False, unique=True, verbose_name="id")),
                ("at", models.DateTimeField(db_index=True, default=django.utils.timezone.now, verbose_name="when")),
                ("caller", models.CharField(max_length=200, verbose_name="caller")),
                ("key_id", models.BigIntegerField(null=True)),
                ("tool", models.CharField(max_length=64, verbose_name="tool")),
                (
                    "risk",
                    models.CharField(
                        blank=True,
                        choices=[("read", "Read"), ("write", "Write"), ("destructive", "Destructive")],
                        max_length=11,
                        verbose_name="risk",
                    ),
                ),
                (
                    "outcome",
                    models.CharField(
                        choices=[
                            ("ok", "Done"),
                            ("preview", "Previewed"),
                            ("held", "Held for approval"),
                            ("sending", "Being sent"),
                            ("unknown", "Outcome unknown"),
                            ("upstream_error", "Upstream error"),
                            ("rejected", "Credentials rejected"),
                            ("unreachable", "Upstream unreachable"),
                            ("invalid", "Invalid arguments"),
                            ("not_offered", "Tool not offered"),
                            ("over_quota", "Over quota"),
                            ("paced", "Upstream busy"),
                            ("changed", "Record changed meanwhile"),
                            ("refused", "Refused"),
                            ("failed", "Gateway fault"),
                        ],
                        max_length=14,
                        verbose_name="outcome",
                    ),
                ),
                ("status", models.PositiveSmallIntegerField(null=True, verbose_name="HTTP status")),
                ("detail", models.CharField(blank=True, max_length=300, verbose_name="detail")),
                ("charged", models.BooleanField(default=False, verbose_name="counted towards the quota")),
                ("milliseconds", models.PositiveIntegerField(default=0, verbose_name="time (ms)")),
                ("request_bytes", models.PositiveIntegerField(default=0, verbose_name="bytes sent")),
                ("reply_bytes", models.PositiveIntegerField(default=0, verbose_name="bytes received")),
                ("result_characters", models.PositiveIntegerField(default=0, verbose_name="characters returned")),
                ("encrypted_arguments", models.TextField(blank=True, editable=False)),
                ("encrypted_changes", models.TextField(blank=True, editable=False)),
                ("undone_at", models.DateTimeField(null=True, verbose_name="undone")),
                ("settled_by", models.CharField(max_length=200, null=True, verbose_name="settled by")),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="calls",
                        to="tenants.tenant",
                        verbose_name="store",
                    ),
                ),
            ],
            options={
                "verbose_name": "call",
                "verbose_name_plural": "call log",
                "ordering": ["-at"],
                "indexes": [
                    models.Index(fields=["tenant", "at"], name="call_by_tenant"),
                    models.Index(fields=["tool", "at"], name="call_by_tool"),
                    models.Index(fields=["caller", "at"], name="call_by_caller"),
                    models.Index(fields=["risk", "at"], name="call_by_risk"),
                    models.Index(
                        condition=models.Q(("detail", ""), _negated=True),
                        fields=["tenant", "tool"],
                        name="call_with_detail",
                    ),
                    models.Index(
                        condition=models.Q(("outcome", "ok"), _negated=True),
                        fields=["outcome", "at"],
                        name="call_not_ok",
                    ),
                    models.Index(
                        condition=models.Q(("encrypted_changes", ""), _negated=True),
                        fields=["at"],
                        name="call_with_changes",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="DailyUsage",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("day", models.DateField(db_index=True)),
                ("calls", models.PositiveBigIntegerField(default=0)),
                ("charged", models.PositiveBigIntegerField(default=0)),
                ("errors", models.PositiveBigIntegerField(default=0)),
                ("milliseconds", models.PositiveBigIntegerField(default=0)),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="usage",
                        to="tenants.tenant",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("tenant", "day"), name="one_usage_row_a_day")],
            },
        ),
        migrations.CreateModel(
            name="ToolUsage",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("tool", models.CharField(max_length=64)),
                ("day", models.DateField()),
                ("calls", models.PositiveBigIntegerField(default=0)),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="tool_usage",
                        to="tenants.tenant",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["tool", "day"], name="tool_usage_by_tool")],
                "constraints": [
                    models.UniqueConstraint(fields=("tenant", "tool", "day"), name="one_tool_usage_row_a_day")
                ],
            },
        ),
    ]
