title: Stuck orders
description: >-
  Finds the orders that have waited too long to be paid, handled, invoiced or cancelled, counted by status with the
  oldest first. Use when asked what is stuck, late or not yet shipped. A paid order's wait counts from its payment.
  Amounts are in the currency, not cents.
sets: [analyst_read_only, customer_service, fulfilment_inventory, marketplace_operator]
arguments:
  hours: {type: number, default: 24, description: The wait beyond which an order is stuck.}
  most: {type: integer, default: 10, description: How many orders to name for each status.}
code: |
  import re
  from datetime import datetime, timedelta, timezone

  # The list cannot leave statuses out, so every one that is not final is asked for.
  STATUSES = {
      "paid": """approve-payment payment-approved authorize-fulfillment release-to-fulfillment window-to-cancel
          waiting-seller-handling ready-for-handling start-handling handling invoice invoice-after-cancellation-deny""",
      "unpaid": """order-created order-accepted on-order-completed on-order-completed-ffm payment-pending payment-denied
          waiting-for-seller-confirmation waiting-for-sellers-confirmation waiting-for-order-authorization
          waiting-for-authorization waiting-for-manual-authorization waiting-ffmt-authorization
          waiting-for-mkt-authorization window-to-change-payment order-create-error order-creation-error""",
      "being_cancelled": "request-cancel cancellation-requested waiting-for-seller-decision cancel canceling",
      "changing_seller": "window-to-change-seller",
  }
  KINDS = {status: kind for kind, statuses in STATUSES.items() for status in statuses.split()}

  if not 0 <= hours <= 730 * 24:
      raise ValueError("hours: give a number from 0 to 17520, the two years of orders that VTEX lists.")
  if most < 0:
      raise ValueError("most: give 0 or more.")
  now = datetime.now(timezone.utc)


  def hours_since(text):
      # VTEX writes seven decimals, and Python reads six.
      moment = datetime.fromisoformat(re.sub(r"\.\d+", "", text).replace("Z", "+00:00"))
      return (now - (moment if moment.tzinfo else moment.replace(tzinfo=timezone.utc))).total_seconds() / 3600


  since, until = [(now - timedelta(hours=ago)).strftime("%Y-%m-%dT%H:%M:%S.000Z") for ago in (732 * 24, hours)]
  rows = await call(
      "vtex_list_orders",
      {
          "f_status": ",".join(KINDS),
          "f_creationDate": f"creationDate:[{since} TO {until}]",
          "_all": True,
          "_select": "list[].[orderId, status, creationDate, authorizedDate, totalValue, currencyCode, workflowInErrorState]",
      },
  )
  waiting = {}
  for order, status, placed, paid, cents, code, in_error in {row[0]: row for row in rows}.values():
      if status in KINDS:
          waited = hours_since(paid if paid and KINDS[status] == "paid" else placed)
          if waited >= hours:
              waiting.setdefault(status, []).append((waited, order, cents, code or stores[0]["currency"], in_error))

  kinds, by_status = {"paid": 0, "unpaid": 0}, {}
  for status in [status for status in KINDS if status in waiting]:
      found, values = sorted(waiting[status], key=lambda row: -row[0]), {}
      for _, _, cents, code, _ in found:
          values[code] = values.get(code, 0) + cents
      kinds[KINDS[status]] = kinds.get(KINDS[status], 0) + len(found)
      by_status[status] = {
          "orders": len(found),
          "value": {code: cents / 100 for code, cents in values.items()},
          "oldest": [{"orderId": row[1], "hours": round(row[0], 1)} for row in found[:most]],
      }
      if len(found) > most:
          by_status[status]["not_named"] = len(found) - most
      if errors := len([row for row in found if row[4]]):
          by_status[status]["with_workflow_error"] = errors

  {
      "hours": hours,
      "orders": sum(kinds.values()),
      **kinds,
      "by_status": by_status,
      "basis": "Orders of the last two years that are neither invoiced nor cancelled. Hours count from payment for paid "
      "orders, else from when they were placed. The list lags by some minutes, so read an order before acting on it.",
  }
