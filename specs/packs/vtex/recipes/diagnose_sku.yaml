title: Diagnose SKU
description: >-
  Says why a SKU is not on sale, from its product, image, price, stock, trade policies, warehouses and docks. Use when an
  item is unavailable, is not showing on the site or cannot be bought.
sets: [analyst_read_only, catalog_editor]
arguments:
  skuId: {type: integer, description: "The SKU's id, not its reference code."}
  tradePolicy: {type: integer, optional: true, description: "One sales channel's id. By default, all of the product's."}
code: |
  import asyncio
  from datetime import datetime, timezone

  if skuId < 1:
      raise ValueError("skuId: a SKU's id is 1 or more.")
  try:
      sku = await call("vtex_get_sku", {"skuId": skuId})
  except LookupError:
      reason = f"There is no SKU {skuId}. It may be a product's id or a reference code."
      return {"skuId": skuId, "exists": False, "on_sale": False, "reasons": [reason]}

  unread = {}


  async def read(part, tool, arguments, missing=None):
      """Returns a reply, or None if it is not known. `missing` is what a 404 means, where it means something."""
      try:
          reply = await call(tool, arguments)
      except LookupError as error:
          reply, cause = missing, str(error)
      except RuntimeError as error:
          reply, cause = None, str(error)
      else:
          cause = "The reply was empty."
      if reply is None:
          unread[part] = cause[:150]
      return reply


  own, its_product = {"skuId": skuId}, {"productId": sku["ProductId"]}
  product, details, images, links, channels, price, stock, warehouses, docks = await asyncio.gather(
      read("product", "vtex_get_product", its_product),
      read("brand, category and sellers", "vtex_get_sku_details", own),
      read("images", "vtex_list_sku_images", own, []),
      read("the product's trade policies", "vtex_list_product_sales_channels", its_product, []),
      read("trade policies", "vtex_list_sales_channels", {}),
      read("price", "vtex_get_price", {"itemId": skuId}, {}),
      read("stock", "vtex_get_sku_stock", own, {}),
      read("warehouses", "vtex_list_warehouses", {}),
      read("docks", "vtex_list_docks", {}),
  )
  product, details = product or {}, details or {}

  # What keeps it off sale everywhere, whoever sells it.
  reasons = [
      reason
      for is_so, reason in [
          (product.get("IsActive") is False, "The product is inactive."),
          (product.get("IsVisible") is False, "The product is hidden from the storefront."),
          (details.get("IsBrandActive") is False, "The brand is inactive."),
          (details.get("IsDirectCategoryActive") is False, "The category is inactive."),
          (images == [], "The SKU has no image, and cannot be active without one."),
          (not sku["IsActive"], "The SKU is inactive."),
      ]
      if is_so
  ]

  policies = None  # those in which it is offered
  if channels is not None:
      active = {str(channel["Id"]): channel["IsActive"] for channel in channels}
      if tradePolicy is not None and str(tradePolicy) not in active:
          raise ValueError(f"tradePolicy: there is no {tradePolicy}. The store has {', '.join(active)}.")
      if links is not None:
          linked = [str(link["StoreId"]) for link in links] or list(active)  # a product with no link is in all of them
          asked = linked if tradePolicy is None else [str(tradePolicy)]
          policies = [policy for policy in asked if policy in linked and active.get(policy)]
          if asked and asked[0] not in linked:
              reasons.append(f"The product is not in trade policy {tradePolicy}, only in {', '.join(linked)}.")
          elif not policies:
              reasons.append(f"The product's trade policy is inactive: {', '.join(asked)}.")

  available = {}
  for row in (stock or {}).get("balance") or []:
      free = (row["totalQuantity"] or 0) - (row["reservedQuantity"] or 0)
      if row["hasUnlimitedQuantity"] or free > 0:
          available[row["warehouseId"]] = "unlimited" if row["hasUnlimitedQuantity"] else free
  now = datetime.now(timezone.utc)


  def has_passed(text):
      moment = datetime.fromisoformat(text.replace("Z", "+00:00")[:19] + (text[-6:] if text[-6] in "+-" else "+00:00"))
      return moment <= now


  def is_priced(policy):
      for fixed in price.get("fixedPrices") or []:
          dates = fixed.get("dateRange") or {}
          has_begun = not dates.get("from") or has_passed(dates["from"])
          has_ended = dates.get("to") and has_passed(dates["to"])
          is_for_one = (fixed.get("minQuantity") or 1) <= 1
          if str(fixed["tradePolicyId"]) == policy and fixed["value"] and is_for_one and has_begun and not has_ended:
              return True
      return bool(price.get("basePrice"))


  def obstacle(warehouse_id, policy):
      """Returns what keeps a warehouse's stock from a trade policy, or None."""
      found = [each for each in warehouses if each["id"] == warehouse_id]
      if not found or found[0].get("isActive") is False:
          return "which is inactive"
      ids = [link["dockId"] for link in found[0].get("warehouseDocks") or []]
      faults = []
      for dock in [each for each in docks if each["id"] in ids]:
          served = [str(each) for each in dock.get("salesChannels") or []]
          if dock.get("isActive") is False:
              faults.append(f"dock {dock['id']} is inactive")
          elif policy not in served:
              faults.append(f"dock {dock['id']} serves trade policy {', '.join(served) or 'none'}, not {policy}")
          elif dock.get("freightTableIds") == []:
              faults.append(f"dock {dock['id']} has no shipping policy")
          else:
              return None
      return "whose " + " and ".join(faults) if faults else "which has no dock"


  # What keeps the store's own offer off sale: in every trade policy, then in each.
  shared = []
  if price is not None and not price.get("basePrice") and not price.get("fixedPrices"):
      shared.append("The SKU has no price.")
  if stock is not None and not available and not sku.get("IsKit"):
      is_reserved = any(row["totalQuantity"] for row in stock.get("balance") or [] if row["reservedQuantity"])
      shared.append("All of its stock is reserved." if is_reserved else "No warehouse has stock.")
  problems = {}
  for policy in policies or []:
      problems[policy] = []
      if price and price.get("fixedPrices") and not is_priced(policy):
          problems[policy].append(f"It has no price in force in trade policy {policy}.")
      if available and warehouses is not None and docks is not None:
          obstacles = {warehouse: obstacle(warehouse, policy) for warehouse in available}
          if all(obstacles.values()):
              places = [f"{available[each]} in warehouse {each}, {words}" for each, words in obstacles.items()]
              problems[policy].append(f"No stock reaches trade policy {policy}: {'; '.join(places[:5])}.")

  caveats = [f"Not checked: {part}. {cause}" for part, cause in unread.items()]
  if sku.get("IsKit") and not available:
      caveats.append("It is a kit, whose stock is its components'. Diagnose each of them.")
  open_in = [] if reasons or shared else [policy for policy, found in problems.items() if not found]
  is_blocked = bool(shared) or (bool(problems) and all(problems.values()))
  sellers = [each["SellerId"] for each in details.get("SkuSellers") or [] if each["IsActive"] and each["SellerId"] != "1"]
  if reasons or (is_blocked and details and not sellers):
      on_sale = False
  else:
      on_sale = None if is_blocked or caveats else True
  if is_blocked and sellers:
      caveats.append(f"Other sellers offer it, with their own price and stock: {', '.join(sellers[:10])}.")

  report = {
      "skuId": skuId,
      "productId": sku["ProductId"],
      "name": " ".join([name for name in (product.get("Name"), sku.get("Name")) if name]),
      "on_sale": on_sale,
      "reasons": reasons + shared + [problem for found in problems.values() for problem in found],
      "on_sale_in_trade_policies": open_in if on_sale is not None else None,
      "base_price": price.get("basePrice") if price else None,
      "available_stock": dict(list(available.items())[:20]) if stock is not None else None,
      "basis": "Delivery to an address, franchises' stock and the search index are not checked.",
  }
  if len(available) > 20:
      caveats.append(f"available_stock shows 20 of {len(available)} warehouses.")
  if caveats:
      report["caveats"] = caveats
  report
