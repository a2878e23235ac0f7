# Starter tools for stock and shipping.

- match: GET /api/logistics/pvt/inventory/skus/{skuId}
  name: get_sku_stock
  risk: read
  description: >-
    Returns a SKU's total and reserved quantities in every warehouse. Use when asked whether something is in
    stock. What can be sold is the total minus the reserved, unless the quantity is marked unlimited.

- match: GET /api/logistics/pvt/inventory/items/{skuId}/warehouses/{warehouseId}
  name: get_sku_stock_in_warehouse
  risk: read
  description: >-
    Returns a SKU's total, reserved and available quantities in one warehouse. Use when only that location
    matters, and before changing its count.

- match: PATCH /api/logistics/pvt/inventory/skus/{skuId}/warehouses/{warehouseId}/quantity
  name: set_sku_stock
  risk: destructive
  merge:
    read: GET /api/logistics/pvt/inventory/skus/{skuId}
    within: balance
    find: [warehouseId]
    fields: {quantity: totalQuantity, unlimitedQuantity: hasUnlimitedQuantity}
  description: >-
    Overwrites a SKU's stock count in one warehouse. Use when stock has been counted or received. quantity
    is the new total, not a difference, and unlimitedQuantity true keeps the SKU on sale whatever the count.

- match: PATCH /api/logistics/pvt/inventory/skus/{skuId}/warehouses/{warehouseId}/lead-time
  name: set_sku_lead_time
  risk: write
  merge:
    read: GET /api/logistics/pvt/inventory/skus/{skuId}
    within: balance
    find: [warehouseId]
    fields: {leadTime: leadTime}
  description: >-
    Sets the extra time that a SKU takes to leave one warehouse, which is added to delivery estimates. Use
    when it is made to order or a supplier is late. Write days.hours:minutes:seconds, such as 3.00:00:00;
    78:00:00 would be read as 78 days.

- match: GET /api/logistics/pvt/inventory/items/{skuId}/warehouses/{warehouseId}/supplyLots
  name: list_supply_lots
  risk: read
  description: >-
    Lists the incoming stock scheduled for a SKU in one warehouse. Use when asked when something will be
    back in stock.

- match: PUT /api/logistics/pvt/inventory/items/{skuId}/warehouses/{warehouseId}/supplyLots/{supplyLotId}
  name: save_supply_lot
  risk: destructive
  description: >-
    Schedules incoming stock for a SKU, replacing any lot with the same id. Use when a delivery date is
    confirmed, since shoppers can buy those units before they arrive.

- match: GET /api/logistics/pvt/inventory/reservations/{warehouseId}/{skuId}
  name: list_sku_reservations
  risk: read
  description: >-
    Lists the reservations that hold a SKU's stock in one warehouse. Use when there are units on the shelf
    but none available to sell.

- match: GET /api/logistics/pvt/configuration/warehouses
  name: list_warehouses
  risk: read
  description: >-
    Lists the store's warehouses and the docks they feed. Use when another tool needs a warehouse id.

- match: GET /api/logistics/pvt/configuration/docks
  name: list_docks
  risk: read
  description: >-
    Lists the loading docks, which link warehouses to shipping policies and sales channels. Use when tracing
    why stock cannot be shipped in a channel.

- match: GET /api/logistics/pvt/shipping-policies
  name: list_shipping_policies
  risk: read
  description: >-
    Lists the store's shipping policies, a page at a time. Use when you need to know which carriers and
    delivery methods exist, or their ids.

- match: GET /api/logistics/pvt/shipping-policies/{id}
  name: get_shipping_policy
  risk: read
  description: >-
    Returns one shipping policy with its size limits, hours and delivery windows. Use when finding out why a
    delivery method is not offered. Delivery windows are in the account's time zone, not UTC.

- match: GET /api/logistics/pvt/configuration/freights/{carrierId}/{postalcode}/values
  name: list_freight_rates
  risk: read
  description: >-
    Lists a carrier's rates and transit times for a postal code, by weight range. Use when checking whether
    it serves an area and at what cost. carrierId is the shipping policy's id, and costs are decimals.

- match: POST /api/logistics/pvt/shipping/calculate
  name: calculate_shipping
  risk: read
  description: >-
    Works out the delivery options, costs and times for items going to a location. Use when testing the
    shipping setup on its own; a cart simulation shows what a shopper would pay after promotions.

- match: GET /api/logistics/pvt/configuration/holidays
  name: list_holidays
  risk: read
  description: >-
    Lists the holidays that delivery estimates skip. Use when an estimate looks too long, or before adding a
    holiday.

- match: PUT /api/logistics/pvt/configuration/holidays/{holidayId}
  name: save_holiday
  risk: destructive
  description: >-
    Creates a holiday, or replaces the one with the same id. Use when delivery estimates should skip a day.

- match: GET /api/logistics/pvt/configuration/pickuppoints
  name: list_pickup_points
  risk: read
  description: >-
    Lists the store's pickup points with their addresses and hours. Use when asked where orders can be
    collected. It stops at 1,000.

- match: GET /api/logistics/pvt/configuration/pickuppoints/{pickupPointId}
  name: get_pickup_point
  risk: read
  description: >-
    Returns one pickup point with its address, hours and instructions. Use when you have its id, and before
    changing it.

- match: PUT /api/logistics/pvt/configuration/pickuppoints/{pickupPointId}
  name: save_pickup_point
  risk: destructive
  merge: {creates: true, omit: [distance, seller, _sort, accountOwnerName, accountOwnerId, parentAccountName, originalId]}
  description: >-
    Creates a pickup point, or changes the one with the same id. Use when opening one or changing its
    address, hours or active flag.
