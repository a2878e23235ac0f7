# Applied on the first run only, so that changes made in the admin last. Each run sets the connections.
apis:
  shop:
    source: openapi.yaml
    overlay: overlay.yaml
    recipes:
      best_sellers:
        title: Best sellers
        description: >-
          Totals the last days' orders, without cancelled ones, and ranks products by units sold. Use when asked
          what sold best, or how much was sold. Revenue is in the store's currency, not in cents.
        arguments:
          days: {type: integer, description: How many days to look back., default: 7}
          top: {type: integer, description: How many products to list., default: 5}
        code: |
          from collections import Counter
          from datetime import datetime, timedelta, timezone

          since = datetime.now(timezone.utc) - timedelta(days=days)
          orders = [
              order
              for order in await call("shop_list_orders", {"_all": True})
              if order["status"] != "cancelled" and datetime.fromisoformat(order["placedAt"]) >= since
          ]
          units = Counter()
          for order in orders:
              for item in order["items"]:
                  units[item["name"]] += item["quantity"]
          {
              "orders": len(orders),
              "revenue": sum(order["total"] for order in orders) / 100,
              "currency": stores[0]["currency"],
              "best_sellers": [{"product": name, "units": sold} for name, sold in units.most_common(top)],
          }
toolsets:
  catalog:
    description: Products, prices and stock.
    include: ["shop:* /products*", "shop:* /prices/*", "shop:* /stock/*"]
  orders:
    description: Orders, their notes and cancellation, and the best sellers.
    include: ["shop:* /orders*", shop_best_sellers]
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
portfolios:
  agency: {name: Sample Agency, tenants: [coffee, books]}
