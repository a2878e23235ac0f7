overlay: 1.0.0
info: {title: What agents should know about the sample shop, version: "1"}
actions:
  - target: $.paths['/products'].get
    update:
      x-portaria:
        description: >-
          Lists products, without prices or stock. Use when looking for a product or its id.
  - target: $.paths['/products'].post
    update:
      x-portaria:
        risk: write
        description: >-
          Adds a product, with no price and no stock. Use when the store starts to sell something new.
  - target: $.paths['/products/{productId}'].get
    update:
      x-portaria:
        description: >-
          Returns one product. Use when you have its id, and before changing it.
  - target: $.paths['/products/{productId}'].put
    update:
      x-portaria:
        risk: write
        merge: {omit: [id]}
        description: >-
          Updates a product. Use when its name, description, category, tags or visibility must change.
  - target: $.paths['/prices/{productId}'].get
    update:
      x-portaria:
        description: >-
          Returns a product's price, list price and cost. Use when asked what it sells for. Amounts are in cents
          (12990 is 129.90).
  - target: $.paths['/prices/{productId}'].put
    update:
      x-portaria:
        merge: {creates: true, omit: [productId]}
        description: >-
          Sets a product's price, list price or cost. Use when a price or discount must change. Amounts are in cents
          (12990 is 129.90).
  - target: $.paths['/stock/{productId}'].get
    update:
      x-portaria:
        description: >-
          Returns how many units of a product are in stock. Use when asked whether it is available.
  - target: $.paths['/stock/{productId}/adjustments'].post
    update:
      x-portaria:
        risk: write
        description: >-
          Adds units to a product's stock, or removes them. Use when a delivery arrives or a count is off.
  - target: $.paths['/orders'].get
    update:
      x-portaria:
        description: >-
          Lists orders, newest first. Use when looking for an order or totalling sales. Amounts are in cents, and
          cancelled orders are included unless you filter by status.
  - target: $.paths['/orders/{orderId}'].get
    update:
      x-portaria:
        description: >-
          Returns one order with its items, shopper and notes. Use when you have its id. Amounts are in cents.
  - target: $.paths['/orders/{orderId}/notes'].post
    update:
      x-portaria:
        risk: write
        description: >-
          Adds a staff note to an order. Use when recording a contact or a decision for colleagues.
  - target: $.paths['/orders/{orderId}/cancel'].post
    update:
      x-portaria:
        description: >-
          Cancels a paid order and returns its items to stock, which cannot be undone. Use when the shopper has
          decided not to go ahead. A shipped order is refused.
