title: Catalog gaps
description: >-
  Finds the products with no description or no image in the whole catalog, inactive ones included. Use when auditing
  which products are incomplete or missing photos or text. It reads every product, so a large catalog takes minutes.
sets: [analyst_read_only, catalog_editor]
arguments:
  most: {type: integer, default: 100, description: How many product ids to give for each gap.}
  after: {type: integer, default: 0, description: "Check only higher product ids, to go on from an earlier call."}
code: |
  import asyncio
  import re

  if most < 0:
      raise ValueError("most: give 0 or more.")
  listed = await call("vtex_get_product_and_sku_ids", {"_all": True, "_select": "data"})
  products = sorted([(int(product), skus or []) for product, skus in listed.items() if int(product) > after])
  gaps = {"no_description": [], "no_image": [], "no_sku": []}
  failures = {}


  def has_words(html):
      return bool(re.sub(r"<[^>]*>|&nbsp;|&#160;", "", html or "").strip())


  async def or_none(tool, arguments):
      try:
          return await call(tool, arguments)
      except LookupError:
          return None


  async def gaps_of(product, skus):
      # One SKU's details clear most products. They can lag, so a gap is confirmed in the records themselves.
      fields = "[ProductDescription, Images[0]]"
      details = await or_none("vtex_get_sku_details", {"skuId": skus[0], "_select": fields}) if skus else None
      description, image = details or (None, None)
      if not has_words(description):
          description = await call("vtex_get_product", {"productId": product, "_select": "Description"})
      for sku in skus:
          image = image or await or_none("vtex_list_sku_images", {"skuId": sku})
      return {"no_description": not has_words(description), "no_image": not image, "no_sku": not skus}


  async def check(product, skus):
      try:
          found = await gaps_of(product, skus)
      except (LookupError, RuntimeError) as error:
          failures[product] = str(error)[:200]
          return
      for gap, is_so in found.items():
          if is_so:
              gaps[gap].append(product)


  done = 0
  while done < len(products) and len(failures) <= done // 10:
      room, batch = calls_left(), []
      for product, skus in products[done : done + 250]:
          room -= 2 + len(skus)  # the most that it can take
          if room < 0:
              break
          batch.append(check(product, skus))
      if not batch:
          break
      await asyncio.gather(*batch)
      done += len(batch)
  if failures and len(failures) == done:
      raise RuntimeError(list(failures.values())[0])


  def shown(ids):
      named = {"count": len(ids), "productIds": sorted(ids)[:most]}
      return {**named, "not_named": len(ids) - most} if len(ids) > most else named


  report = {"products": len(products), "checked": done - len(failures)}
  report.update({gap: shown(ids) for gap, ids in gaps.items()})
  report["basis"] = "Inactive products are included. A product has no image when none of its SKUs has one."
  caveats = []
  if failures:
      report["not_read"] = shown(list(failures))
      caveats.append(f"Not whole: {len(failures)} products could not be read. {list(failures.values())[0]}")
  if done < len(products):
      last = products[done - 1][0] if done else after
      caveats.append(f"Not whole: {len(products) - done} products were not reached. Call again with after={last}.")
  if caveats:
      report["caveats"] = caveats
  report
