from django.contrib.auth.models import User

from tenants.models import Membership, Tenant


def store_of(sent):
    """The store whose credential a request carried."""
    return sent.headers["x-shop-key"].rpartition("-")[2]


def ask(agent, select="name", **more):
    return agent.call("call_read_tool", name="shop_get_item", arguments={"id": 1, "_select": select}, **more)


def reached(agent):
    return [store["slug"] for store in agent.call("find_stores").json]


def staff(name, **roles):
    person = User.objects.create_user(name, is_staff=True)
    for slug, role in roles.items():
        Membership.objects.create(user=person, tenant=Tenant.objects.get(slug=slug), role=role)
    return person
