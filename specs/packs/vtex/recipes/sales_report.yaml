title: Sales report
description: >-
  Totals the paid orders of a period: orders, revenue, average ticket, payment methods and best-selling SKUs by units
  or revenue. Use when asked how much was sold yesterday, today, last week or in a month. Amounts are in the currency, not
  cents. Cancelled and unpaid orders are left out and counted apart.
sets: [analyst_read_only, finance, marketplace_operator]
arguments:
  start: {type: date, description: "The first day, in the store's time zone."}
  end: {type: date, description: "The last day, included."}
  best_sellers:
    type: integer
    default: 10
    description: How many SKUs to rank. Ranking reads every order, so give 0 for quick totals.
  rank_by: {default: units, description: "`units`, or `revenue`, which is after discounts and without shipping."}
code: |
  import asyncio
  from collections import Counter
  from datetime import date, datetime, timedelta, timezone

  STATUSES = {
      "paid": """approve-payment payment-approved authorize-fulfillment release-to-fulfillment window-to-cancel
          waiting-seller-handling ready-for-handling start-handling handling invoice invoice-after-cancellation-deny
          invoiced""",
      "unpaid": """order-created order-accepted on-order-completed on-order-completed-ffm payment-pending payment-denied
          waiting-for-seller-confirmation waiting-for-sellers-confirmation waiting-for-order-authorization
          waiting-for-authorization waiting-for-manual-authorization waiting-ffmt-authorization
          waiting-for-mkt-authorization window-to-change-payment order-create-error order-creation-error""",
      "being_cancelled": "request-cancel cancellation-requested waiting-for-seller-decision cancel canceling",
      "cancelled": "canceled",
      "replaced": "replaced",  # the order that took its place is counted
  }
  KINDS = {status: kind for kind, statuses in STATUSES.items() for status in statuses.split()}
  LONGEST_LIST = 10_000  # orders held at once
  MOST_METHODS = 8
  INSTANT = timedelta(milliseconds=1)


  def day_of(name, text):
      try:
          return date.fromisoformat(text)
      except ValueError:
          raise ValueError(f"{name}: {text} is not a day of the calendar.")


  def midnight(day):
      return datetime(day.year, day.month, day.day).astimezone(timezone.utc)


  def stamp(moment):
      return moment.strftime("%Y-%m-%dT%H:%M:%S") + f".{moment.microsecond // 1000:03}Z"


  def add(totals, key, cents, count=1):
      orders, value = totals.get(key, (0, 0))
      totals[key] = (orders + count, value + cents)


  first, last, today = day_of("start", start), day_of("end", end), date.today()
  if last < first:
      raise ValueError(f"end: {end} is before the start, {start}.")
  if first > today:
      raise ValueError(f"start: {start} has not come yet. In the store, today is {today}.")
  if not 0 <= best_sellers <= 100:
      raise ValueError("best_sellers: give a number from 0 to 100.")
  if rank_by not in ("units", "revenue"):
      raise ValueError("rank_by: give units or revenue.")
  earliest = today - timedelta(days=730)
  if last < earliest:
      raise ValueError(f"end: VTEX lists only the last two years of orders, from about {earliest}.")

  begin = midnight(max(first, earliest - timedelta(days=2)))
  until = midnight(min(last, today) + timedelta(days=1))
  groups, paid, room = {}, [], calls_left() if best_sellers else 0
  spans = [(begin, until)]
  while spans:
      since, before = spans.pop()
      period = {"f_creationDate": f"creationDate:[{stamp(since)} TO {stamp(before - INSTANT)}]"}
      count = await call("vtex_list_orders", {**period, "per_page": 1, "_select": "paging.total"})
      seconds = int((before - since).total_seconds())
      if count > LONGEST_LIST and seconds > 1:
          middle = since + timedelta(seconds=seconds // 2)
          spans += [(since, middle), (middle, before)]
      elif count:
          fields = "list[].[orderId, status, totalValue, currencyCode, paymentNames]"
          rows = await call("vtex_list_orders", {**period, "_all": True, "_select": fields})
          # An order whose status moves between two pages can be listed twice.
          for order, status, cents, code, names in {row[0]: row for row in rows}.values():
              if cents is None:
                  raise RuntimeError(f"VTEX lists order {order} without its value.")
              code = code or stores[0]["currency"]
              add(groups, (status, code, names), cents)
              if KINDS.get(status) == "paid" and len(paid) <= room:
                  paid.append((order, code))

  sold, methods, left_out, unknown = {}, {}, {}, set()
  for (status, code, names), (count, cents) in groups.items():
      if KINDS.get(status) == "paid":
          add(sold, code, cents, count)
  currency = stores[0]["currency"]
  if sold and currency not in sold:
      currency = max(sold, key=lambda code: sold[code][0])
  for (status, code, names), (count, cents) in groups.items():
      kind = KINDS.get(status, "unknown_status")
      if kind == "unknown_status":
          unknown.add(str(status)[:40])
      if kind != "paid":
          add(left_out.setdefault(kind, {}), code, cents, count)
      elif code == currency:
          # The list does not say how a split payment was divided, so the combination is a method of its own.
          parts = sorted({part.strip() for part in (names or "").split(",") if part.strip()})
          add(methods, " + ".join(parts)[:40] or "not given", cents, count)

  ranked = sorted(methods.items(), key=lambda entry: -entry[1][1])
  methods = dict(ranked[:MOST_METHODS])
  for _, (count, cents) in ranked[MOST_METHODS:]:
      add(methods, "all others", cents, count)


  def shown(totals):
      return {key: {"orders": count, "revenue": cents / 100} for key, (count, cents) in totals.items()}


  orders, cents = sold.get(currency, (0, 0))
  report = {
      "start": start,
      "end": end,
      "time_zone": stores[0]["time_zone"],
      "currency": currency,
      "orders": orders,
      "revenue": cents / 100,
      "average_ticket": round(cents / orders) / 100 if orders else None,
      "basis": "Paid orders by day placed, with shipping, before returns. Cancelled and unpaid orders are left out.",
      "left_out": {
          kind: {
              "orders": sum(count for count, _ in totals.values()),
              "value": {code: cents / 100 for code, (_, cents) in totals.items()},
          }
          for kind, totals in left_out.items()
      },
      "payment_methods": shown(methods),
  }
  caveats = []
  if len(sold) > 1:
      report["other_currencies"] = shown({code: totals for code, totals in sold.items() if code != currency})
      caveats.append(f"orders, payment_methods and every revenue are for {currency} only; units are for all currencies.")
  if unknown:
      caveats.append(f"Left out, though they may be paid: {', '.join(sorted(unknown)[:4])}.")
  if first < earliest:
      caveats.append(f"Not whole: VTEX lists no orders from before about {earliest}.")
  if until > datetime.now(timezone.utc) - timedelta(minutes=15):
      caveats.append("Not final: the newest orders take some minutes to be listed.")

  units, earned, titles, failures = Counter(), Counter(), {}, []


  async def count_items(order, code):
      fields = "items[].[id, quantity, sellingPrice, name]"
      try:
          items = await call("vtex_get_order", {"orderId": order, "_select": fields})
      except (LookupError, RuntimeError) as error:
          failures.append(str(error)[:120])
          return
      if not items or None in [item[2] for item in items]:
          failures.append(f"Order {order} came without its items or their prices.")
          return
      for sku, quantity, price, name in items:
          units[sku] += quantity
          earned[sku] += quantity * price if code == currency else 0
          titles[sku] = name


  if best_sellers:
      total, done = sum(count for count, _ in sold.values()), 0
      while done < total and total - done <= min(calls_left(), len(paid) - done) and len(failures) <= done // 10:
          await asyncio.gather(*[count_items(order, code) for order, code in paid[done : done + 500]])
          done = min(done + 500, total)
      if len(failures) > done // 10:
          caveats.append(f"No best_sellers, as orders could not be read. The totals do not need them. {failures[0]}")
      elif done < total:
          caveats.append(f"No best_sellers: {total} orders are too many to read in one call. Ask for fewer days.")
      else:
          measure = units if rank_by == "units" else earned
          report["best_sellers"] = [
              {"sku": sku, "name": (titles[sku] or "")[:40], "units": units[sku], "revenue": earned[sku] / 100}
              for sku in sorted(units, key=lambda sku: (-measure[sku], sku))[:best_sellers]
          ]
          if failures:
              caveats.append(f"best_sellers is not whole: {len(failures)} of {total} orders could not be read.")
  if caveats:
      report["caveats"] = caveats
  report
