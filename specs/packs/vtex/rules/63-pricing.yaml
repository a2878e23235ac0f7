# Starter tools for prices, promotions and coupons.

- match: GET /pricing/prices/{itemId}
  name: get_price
  risk: read
  description: >-
    Returns a SKU's base price, cost, markup, list price and fixed prices. Use when checking a price or
    before changing it. itemId is the SKU id; amounts are decimals, not cents, and promotions are not
    applied.

- match: PUT /pricing/prices/{itemId}
  name: set_price
  risk: destructive
  # The read returns all three of these, and the write fails unless it gets exactly two.
  merge:
    creates: true
    omit: [itemId]
    choose: 2
    among: [costPrice, basePrice, markup]
    works_out:
      costPrice: basePrice / (1 + markup / 100)
      basePrice: costPrice * (1 + markup / 100)
      markup: (basePrice / costPrice - 1) * 100
  record: price/{itemId}
  description: >-
    Sets a SKU's base price, cost, list price and fixed prices. Use when changing its regular price. Amounts
    are decimals (129.90), not cents. Give one or two of basePrice, costPrice and markup; VTEX works out the
    rest, keeping the cost where it can. A fixedPrices list replaces all of the SKU's fixed prices.

- match: GET /pricing/prices/{itemId}/fixed
  name: list_fixed_prices
  risk: read
  description: >-
    Lists a SKU's fixed prices in every price table, with their minimum quantities and dates. Use when the
    selling price differs from the base price. Amounts are decimals.

- match: PATCH /pricing/prices/{itemId}/fixed
  name: update_fixed_prices
  risk: destructive
  merge:
    creates: true
    entry_key: [tradePolicyId, minQuantity, dateRange]
    keeps_entries: true
    remove_by: PUT /pricing/prices/{itemId}
  record: {key: "price/{itemId}", part: fixedPrices}
  description: >-
    Adds fixed prices to a SKU, changing only those with the same table, minimum quantity and dates. Use
    when setting a channel, volume or scheduled price while keeping the others. Amounts are decimals
    (129.90), not cents.

- match: GET /pricing/prices/{itemId}/fixed/{priceTableId}
  name: list_fixed_prices_in_table
  risk: read
  description: >-
    Lists a SKU's fixed prices in one price table or trade policy. Use when only one channel or customer
    group matters. Amounts are decimals.

- match: POST /pricing/prices/{itemId}/fixed/{priceTableId}
  name: set_fixed_prices_in_table
  risk: destructive
  merge: {creates: true, entry_key: [minQuantity, dateRange], remove_by: "PUT /pricing/prices/{itemId}"}
  record: {key: "price/{itemId}", part: "fixedPrices/{priceTableId}"}
  description: >-
    Saves a SKU's fixed prices in one price table or trade policy. Use when repricing it for one channel or
    customer group. An entry changes the stored one with its minQuantity and dateRange, or is added. Amounts are
    decimals (129.90), not cents.

- match: DELETE /pricing/prices/{itemId}/fixed/{priceTableId}
  name: delete_fixed_prices_in_table
  risk: destructive
  description: >-
    Deletes all of a SKU's fixed prices in one price table or trade policy, scheduled ones included. Use
    when it should go back to the price worked out from its base price.

- match: GET /pricing/prices/{itemId}/computed/{priceTableId}
  name: get_computed_price
  risk: read
  description: >-
    Returns a SKU's price in one price table or trade policy after rules and fixed prices. Use when you need
    the price in force there. Amounts are decimals; promotions apply only in a cart simulation.

- match: GET /pricing/pipeline/catalog/{priceTableId}
  name: get_price_table_rules
  risk: read
  description: >-
    Returns the rules by which a price table adjusts base prices. Use when explaining why a computed price
    differs from the base price.

- match: GET /pricing/tables
  name: list_price_tables
  risk: read
  description: >-
    Lists the names of the store's price tables. Use when another tool needs a priceTableId.

- match: GET /api/rnb/pvt/benefits/calculatorconfiguration
  name: list_promotions
  risk: read
  description: >-
    Lists the store's promotions in summary, with their status and dates. Use when asked what is running or
    scheduled. Paused and finished ones are included, so check the status.

- match: GET /api/rnb/pvt/benefits/calculatorconfiguration/search
  name: search_promotions
  risk: read
  description: >-
    Finds promotions by part of their name. Use when you know what a promotion is called and need its id.

- match: GET /api/rnb/pvt/calculatorconfiguration/{idCalculatorConfiguration}
  name: get_promotion
  risk: read
  description: >-
    Returns the full conditions and effects of a promotion or tax. Use when explaining why it did or did not
    apply, and before changing it.

- match: POST /api/rnb/pvt/calculatorconfiguration
  name: save_promotion
  risk: destructive
  merge:
    read: GET /api/rnb/pvt/calculatorconfiguration/{idCalculatorConfiguration}
    creates: true
    omit: [lastModified]
  description: >-
    Creates a promotion or tax, or changes the one named by idCalculatorConfiguration. Use when launching
    or changing a discount. A new one needs beginDateUtc, isActive, origin, type and
    percentualShippingDiscountValue, and covers the whole store unless a condition narrows it. Dates are in
    UTC, and listed brands, categories or products need both id and name.

- match: POST /api/rnb/pvt/archive/calculatorConfiguration/{idCalculatorConfiguration}
  name: archive_promotion
  risk: destructive
  description: >-
    Archives a promotion or tax, so that it stops applying. Use when it should end now; it can be unarchived
    later.

- match: POST /api/rnb/pvt/unarchive/calculatorConfiguration/{idCalculatorConfiguration}
  name: unarchive_promotion
  risk: destructive
  description: >-
    Brings back an archived promotion or tax. Use when it should be available again. Check its dates and
    active flag first, as it may apply at once.

- match: GET /api/rnb/pvt/coupon
  name: list_coupons
  risk: read
  description: >-
    Lists the store's coupons with their UTM values and limits. Use when you do not know the exact code.

- match: GET /api/rnb/pvt/coupon/{couponCode}
  name: get_coupon
  risk: read
  description: >-
    Returns a coupon's UTM values, limits and archived flag. Use when a shopper's code does not work, and
    before changing it. The discount itself is in the promotion with the same UTM values.

- match: GET /api/rnb/pvt/coupon/usage/{couponCode}
  name: get_coupon_usage
  risk: read
  description: >-
    Returns the orders in which a coupon was used, grouped by customer profile. Use when measuring a coupon
    or checking whether someone has already used it.

- match: POST /api/rnb/pvt/coupon
  name: save_coupon
  risk: destructive
  merge: {read: "GET /api/rnb/pvt/coupon/{couponCode}", creates: true, omit: [lastModifiedUtc]}
  description: >-
    Creates a coupon, or changes the one with the same couponCode. Use when issuing a single code or changing
    its limits. It unlocks any promotion with the same UTM values. A new one also needs utmSource,
    maxItemsPerClient and expirationIntervalPerUse.

- match: POST /api/rnb/pvt/coupons
  name: generate_coupons
  risk: destructive
  description: >-
    Creates up to 1,000 coupons, adding a random suffix to the given code. Use when each recipient needs a
    code of their own. They unlock any promotion with the same UTM values, and repeating the call makes
    another batch.

- match: POST /api/rnb/pvt/archive/coupon/{couponCode}
  name: archive_coupon
  risk: destructive
  description: >-
    Archives a coupon, so that shoppers can no longer use it. Use when a code has leaked or its campaign is
    over.
