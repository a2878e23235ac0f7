# The limits that VTEX publishes for an account. Passing them can take the merchant's own Admin down.

- match: ["* /api/catalog/*", "* /api/catalog_system/*"]
  limit: {name: catalog, per_minute: 45000}

- match: GET /api/oms/pvt/orders/{orderId}
  limit: {name: get-order, per_minute: 6000}

# 33 a second, the lowest of the limits on Pricing's writes.
- match: ["PUT /pricing/*", "POST /pricing/*", "PATCH /pricing/*", "DELETE /pricing/*"]
  limit: {name: pricing-writes, per_minute: 1980}

- match: ["POST /api/rnb/pvt/coupons", "POST /api/rnb/pvt/multiple-coupons"]
  limit: {name: coupon-batches, per_minute: 60}
