"""A person's own proposal, such as the rows of a spreadsheet."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from common.errors import ConfigError
from gateway.approvals.proposing import Proposal, Row, propose
from gateway.jobs.reach import StoreReach
from gateway.models import Approval
from gateway.outcomes import Stop
from gateway.runtime.scope import person, store_scope
from tenants.access.roles import require_role
from tenants.models import Role, Tenant


def propose_as(user: User, tenant: Tenant, title: str, rows: Sequence[Row]) -> Approval:
    """Stores rows as a set that always waits for review. Raises BadRow, by the row's own number, for a bad one."""
    require_role(user, tenant, Role.OPERATOR)
    with store_scope(tenant) as scope:
        if (snapshot := scope.snapshot()) is None or not snapshot.active:
            raise ConfigError(_("Nothing was sent: the store is not active."))
        runtime, proposal = scope.runtime, Proposal(title, "", rows, must_wait=True)
        reach = StoreReach(runtime.directory, snapshot, person(user))
        try:
            uid, _notes = scope.run(lambda: propose(runtime.pipeline.log.writes, reach, proposal))
        except Stop as stop:
            raise ConfigError(stop.result.blocks[0]) from None
    return tenant.approvals.get(uid=uid)
