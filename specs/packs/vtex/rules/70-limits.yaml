# The limits that VTEX publishes for an account. Passing them can take the merchant's own Admin down.

- match: ["* /api/catalog/*", "* /api/catalog_system/*", "* /api/addon/*"]
  limit:
    - {name: catalog, per_minute: 45000}
    - {name: catalog, per_minute: 15000, each_operation: true}

# Each of these states the limit for the account, so they share it.
- match:
    - GET /api/oms/pvt/orders/{orderId}
    - GET /api/oms/pvt/orders/order-group/{orderGroup}
    - GET /api/orders/pvt/document/{orderId}
    - POST /api/orders/extendsearch/orders
  limit: {name: get-order, per_minute: 6000}

- match: "* /giftcards*"
  document: VTEX - Giftcard API.json
  limit: {name: gift-cards, per_minute: 5000}

# Pricing's limits by the minute, 2,000 and 1,000, are looser than these. Its burst credits are left to other systems.
- match: ["PUT /pricing/*", "POST /pricing/*", "PATCH /pricing/*"]
  limit: {name: pricing-writes, per_second: 33}
- match: DELETE /pricing/*
  limit: {name: pricing-deletions, per_second: 16}

- match: ["POST /api/rnb/pvt/coupons", "POST /api/rnb/pvt/multiple-coupons", "POST /api/rnb/v2/pvt/coupon/group"]
  limit: {name: coupon-batches, per_minute: 60}

- match: ["GET /report/*", "GET /campaign/v2", "GET /campaign/{campaign_id}", "GET /ad/results/v2"]
  document: VTEX - Ads API.json
  limit: {name: ads-reports, per_minute: 100}

- match: ["GET /orders/{orderId}", "GET /worksheets*", "GET /facilities/{facilityId}", "GET /shipments*"]
  document: VTEX - Pick and Pack API.json
  limit: {name: pick-and-pack, per_second: 500, each_operation: true}
