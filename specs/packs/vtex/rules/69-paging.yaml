# How lists are split into pages; docs/paging.md describes the keys. Where a document shows no reply, `items` and
# `total` are left out, and are looked for under their usual names. Other lists are recognised without a rule.

# Orders

- match: [GET /api/oms/pvt/orders, POST /api/orders/extendsearch/orders]
  paging:
    <<: &orders
      style: page
      start: page
      max_start: 30
      size: per_page
      default_size: 15
      max_size: 100
      items: list
      total: paging.total
    split:
      - {argument: f_creationDate, format: "creationDate:[{start} TO {end}]"}
      - {argument: f_authorizedDate, format: "authorizedDate:[{start} TO {end}]"}
      - {argument: f_invoicedDate, format: "invoicedDate:[{start} TO {end}]"}
- match: GET /api/oms/user/orders
  paging: *orders
# It declares the order list's paging arguments, and gives one record.
- match: GET /api/orders/hook/config
  paging: {style: single}
- match: GET /notes
  paging: {style: page, start: page, size: perPage, max_size: 30}
- match: [GET /api/rns/pub/subscriptions, GET /api/rns/pub/cycles]
  paging: {style: page, start: page, size: size, default_size: 15, max_size: 15, items: "@"}

# Catalog

- match: GET /api/catalog_system/pvt/products/GetProductAndSkuIds
  paging:
    {style: range, start: _from, end: _to, first: 1, end_included: true, max_size: 250, items: data, total: range.total}
- match: GET /api/catalog_system/pvt/sku/stockkeepingunitids
  paging: {style: page, start: page, size: pagesize, max_size: 1000, items: "@"}
- match: GET /api/catalog_system/pvt/brand/list
  paging: {style: single, max_size: 20000}
- match: GET /api/catalog_system/pvt/brand/pagedlist
  paging: {style: page, start: page, size: pageSize, items: items, total: paging.total}
- match: GET /api/catalog/pvt/collection/{collectionId}/products
  paging: {style: page, start: page, size: pageSize, items: Data, total: TotalRows}
- match: GET /api/catalog/pvt/assortment
  paging: {style: cursor, start: after, size: size, items: Data, total: TotalRows, next: "Data[-1].Id"}
- match:
    - GET /api/catalog-seller-portal/skus/_search
    - GET /api/catalog-seller-portal/skus/ids
    - GET /api/catalog-seller-portal/brands
  paging: {style: range, start: from, end: to, first: 1, end_included: true, items: data, total: _metadata.total}

# Storefront

- match: GET /api/catalog_system/pub/products/search
  paging:
    style: range
    start: _from
    end: _to
    end_included: true
    max_start: 2500
    default_size: 10
    max_size: 50
    items: "@"
    total_header: resources
- match: GET /api/catalog_system/pub/facets/category/{categoryId}
  paging: {style: range, start: _from, end: _to, end_included: true, max_size: 50, items: "@"}
- match: ["GET /product-search/{facets}", "GET /product_search/{facets}"]
  paging: {style: page, start: page, size: count, default_size: 24, items: products, total: recordsFiltered}
- match: GET /reviews-and-ratings/api/reviews
  paging: {style: range, start: from, end: to, default_size: 3, items: data, total: range.total}

# Logistics and prices

- match: [GET /api/logistics/pvt/shipping-policies, GET /api/logistics/pvt/configuration/geoshape]
  paging: {style: page, start: page, size: perPage, items: items, total: paging.total}
- match: GET /api/logistics/pvt/configuration/pickuppoints
  paging: {style: single, max_size: 1000}
- match: GET /api/logistics/pvt/configuration/pickuppoints/_search
  paging: {style: page, start: page, max_start: 100, size: pageSize, max_size: 100, items: items, total: paging.total}
- match: GET /price-sheet/all/{page}/{pageSize}
  paging: {style: page, start: page, size: pageSize}

# Master Data, and what is built like it

- match: GET /api/dataentities/*/search
  paging:
    <<: &rest-range {style: range, start: REST-Range, format: "resources={start}-{end}", max_size: 100}
    # A search reaches 10,000 documents. A scroll has no such cap.
    max_start: 9999
    sort: {_sort: id ASC}
    items: "@"
    total_header: REST-Content-Range
- match:
    - GET /api/giftcardproviders
    - POST /api/giftcardproviders/{providerId}/giftcards/_search
    - POST /giftcards/_search
  paging: {<<: *rest-range, default_size: 49}
# Each use of the token moves it on, so a repeated call would skip a page.
- match: GET /api/dataentities/{entity}/scroll
  idempotent: false
  paging:
    style: cursor
    start: _token
    size: _size
    default_size: 100
    max_size: 1000
    items: "@"
    next_header: X-VTEX-MD-TOKEN
    total_header: REST-Content-Total

# Credit and B2B

- match: GET /api/creditcontrol/accounts
  paging: &credit {style: range, start: from, end: to, first: 1, end_included: true, items: data, total: summary.count}
# Here `count` is documented as the invoices "listed", so it is not believed where it equals a page that may be full.
- match: GET /api/creditcontrol/invoices
  paging: {<<: *credit, total: "(summary.count > length(data) || length(data) < `10`) && summary.count"}
- match: GET /api/creditcontrol/accounts/{creditAccountId}/invoices
  paging: {style: single, items: data, total: summary.count}
- match:
    - GET /api/budgets/{contextType}/{contextId}
    - GET /api/budgets/{contextType}/{contextId}/{budgetId}/allocations
    - GET /api/budgets/{contextType}/{contextId}/{budgetId}/allocations/{allocationId}/reservations
  paging: &budgets {style: page, start: page, size: pageSize, items: items, total: pagination.results}
- match:
    - GET /api/budgets/{contextType}/{contextId}/{budgetId}/statements
    - GET /api/budgets/{contextType}/{contextId}/{budgetId}/allocations/{allocationId}/statements
  paging: {<<: *budgets, items: transactions}
- match: GET /api/organization-units/v1
  paging: {style: page, start: page, size: pageSize, default_size: 20, max_size: 1000, items: "@"}
- match:
    - GET /api/license-manager/site/pvt/logins/list/paged
    - GET /api/license-manager/site/pvt/roles/list/paged
  paging: {style: page, start: pageNumber, size: numItems, items: items, total: paging.total}

# Marketplace

- match: GET /seller-register/pvt/sellers
  paging: {style: range, start: from, end: to, default_size: 100}
- match: GET /seller-register/pvt/seller-leads
  paging: {style: offset, start: offset, size: limit, default_size: 15}
- match: GET /suggestions
  paging: {style: range, start: _from, end: _to, first: 1, end_included: true, max_size: 50}
- match: GET /offer-manager/pvt/offers
  paging: {style: offset, start: start, size: rows, default_size: 1, max_size: 50, items: "@"}
