# Applied on the first run only, so that changes made in the admin last. Each run sets the connections.
apis:
  shop: {source: openapi.yaml, overlay: overlay.yaml}
toolsets:
  catalog:
    description: Products, prices and stock.
    include: ["shop:* /products*", "shop:* /prices/*", "shop:* /stock/*"]
  orders:
    description: Orders, their notes and cancellation.
    include: ["shop:* /orders*"]
  browsing:
    description: Reads products, prices and stock, and changes nothing.
    include: ["shop:GET /products*", "shop:GET /prices/*", "shop:GET /stock/*"]
tenants:
  coffee:
    name: Sample Coffee
    toolsets: [catalog, orders]
    currency: BRL
    quota: {per_minute: 600, per_day: 100000}
  books:
    name: Sample Books
    toolsets: [browsing]
    currency: BRL
    quota: {per_minute: 30, per_day: 1000}
