# Starter tools for B2B contracts, buyers, units and budgets.

- match: GET /api/dataentities/CL/documents/{contractId}
  name: get_b2b_contract
  risk: read
  description: >-
    Returns a B2B contract: the buying company, its price tables and its restrictions. Use when checking a
    company's terms, and before changing them. Send _fields=_all to get every field.

- match: PATCH /api/dataentities/CL/documents/{contractId}
  document: VTEX - B2B Contracts API.json
  name: update_b2b_contract
  risk: destructive
  description: >-
    Overwrites the given fields of a B2B contract. Use when a company's details, price tables or allowed
    products and payment methods change. Send a restriction whole, not just its new part; required fields
    that are masked must come from a person.

- match: GET /api/dataentities/AD/search
  name: search_b2b_addresses
  risk: read
  description: >-
    Searches the delivery and billing addresses of B2B companies. Use when listing a company's addresses,
    with _where=userId=ID. Send REST-Range, such as resources=0-50, and avoid * wildcards, which can get the
    account's Master Data blocked.

- match: POST /api/dataentities/AD/documents
  document: VTEX - B2B Addresses API.json
  name: create_b2b_address
  risk: write
  description: >-
    Adds an address to a B2B company. Use when it has a new place for deliveries (addressType commercial) or
    billing (invoice).

- match: PATCH /api/dataentities/AD/documents/{addressId}
  document: VTEX - B2B Addresses API.json
  name: update_b2b_address
  risk: destructive
  description: >-
    Overwrites the given fields of a B2B company's address. Use when correcting it for future orders. A
    malformed address can block checkout; required fields that are masked must come from a person.

- match: GET /api/dataentities/shopper/search
  name: search_b2b_buyers
  risk: read
  description: >-
    Finds a B2B buyer's record by user id, with _where=userId=ID and _schema=v1. Use when you have a user
    from an organization unit and need their details. Send REST-Range, such as resources=0-10.

- match: GET /api/dataentities/shopper/documents/{buyerId}
  name: get_b2b_buyer
  risk: read
  description: >-
    Returns a B2B buyer's contact details and saved cards. Use when you have the buyer's id.

- match: GET /api/organization-units/v1
  name: search_organization_units
  risk: read
  description: >-
    Lists B2B organization units, optionally by part of their name. Use when you need the id of a company,
    branch or department.

- match: GET /api/organization-units/v1/{organizationUnitId}
  name: get_organization_unit
  risk: read
  description: >-
    Returns one organization unit and its place in the hierarchy. Use when you have its id and need its name
    or parents.

- match: GET /api/organization-units/v1/{organizationUnitId}/children
  name: list_organization_unit_children
  risk: read
  description: >-
    Lists the units directly under an organization unit. Use when mapping a company's structure;
    shallowSearch false includes every level.

- match: POST /api/organization-units/v1
  name: create_organization_unit
  risk: write
  description: >-
    Creates an empty organization unit at the top level. Use when setting up a company, branch or
    department. Placing it under a parent is a separate call.

- match: GET /api/vtexid/organization-units/{organizationUnitId}/users
  name: list_organization_unit_users
  risk: read
  description: >-
    Lists the users of an organization unit. Use when asked who buys for it, or to get their user ids.

- match: POST /api/vtexid/organization-units/{organizationUnitId}/users
  name: add_organization_unit_users
  risk: destructive
  description: >-
    Puts users in an organization unit, giving them its buying terms. Use when someone joins a company or
    department. force true takes them out of the unit they are in now.

# Also matches the lookup by user id, whose route differs only in the parameter's name.
- match: GET /api/license-manager/storefront/users/{email}/roles
  risk: read
  description: >-
    Lists the storefront roles that a B2B user holds. Use when checking whether they may buy, approve or
    manage others.

- match: GET /api/license-manager/storefront/role
  name: list_storefront_roles
  risk: read
  description: >-
    Lists the storefront roles that exist, both VTEX's and the store's own. Use when you need a role's id
    before assigning it.

- match: POST /api/license-manager/storefront/roles/assign
  name: assign_storefront_role
  risk: destructive
  description: >-
    Gives an existing B2B user a storefront role and the permissions that come with it. Use when their
    company has asked for that access.

- match: GET /api/budgets/{contextType}/{contextId}
  name: list_budgets
  risk: read
  description: >-
    Lists the budgets of an organization unit. Use when you need a budget's id or a view of the unit's
    spending limits. Send contextType UNIT and the unit's id as contextId.

- match: GET /api/budgets/{contextType}/{contextId}/{budgetId}
  name: get_budget
  risk: read
  description: >-
    Returns one budget with its amount, balance and period. Use when asked how much a unit can still spend.
    Send contextType UNIT and the unit's id as contextId.

- match: GET /api/budgets/{contextType}/{contextId}/{budgetId}/statements
  name: get_budget_statement
  risk: read
  description: >-
    Lists the movements on a budget, a page at a time. Use when explaining where its money went. Send
    contextType UNIT and the unit's id as contextId.

- match: GET /api/budgets/{contextType}/{contextId}/{budgetId}/allocations
  name: list_budget_allocations
  risk: read
  description: >-
    Lists how a budget is divided among users, addresses and accounting fields. Use when one buyer is out of
    funds although the budget is not. Send contextType UNIT and the unit's id as contextId.

- match: GET /{accountName}/authorization-dimensions
  name: list_buying_policies
  risk: read
  description: >-
    Lists the buying policies (dimensions) whose rules approve, deny or hold B2B orders. Use when explaining
    why an order needs approval. Filters match whole values only.
