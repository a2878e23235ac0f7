# Starter tools for customers, subscriptions and reviews.

- match: GET /api/dataentities/{acronym}/search
  document: VTEX - MasterData API - v10.2.json
  name: search_master_data
  risk: read
  description: >-
    Searches the records of a Master Data v1 entity, such as CL for customers or AD for addresses. Use when
    finding a customer, as with _where=email=ana@example.com, or their addresses by userId. Name the fields
    you want in _fields and send REST-Range, such as resources=0-50 (100 at most). Avoid * wildcards, which
    can get the account's Master Data blocked with 503.

- match: PATCH /api/dataentities/CL/documents/{id}
  document: VTEX - MasterData API - v10.2.json
  name: update_customer
  risk: destructive
  description: >-
    Overwrites the given fields of a customer's profile and keeps the rest. Use when a customer asks to
    correct their details. id is the CL record's id, not its userId; changing email, priceTables or
    restrictions affects their sign-in, prices or what they may buy.

- match: PATCH /api/dataentities/AD/documents/{addressId}
  document: VTEX - MasterData API - v10.2.json
  name: update_customer_address
  risk: destructive
  description: >-
    Overwrites the given fields of a customer's saved address and keeps the rest. Use when a customer
    corrects an address for future purchases. Orders already placed do not change, and a malformed address
    can block checkout.

- match: POST /api/vtexid/password/expire
  name: expire_user_password
  risk: destructive
  description: >-
    Invalidates a user's password, so that they must set a new one. Use when their account may have been
    compromised.

- match: GET /api/rns/pub/subscriptions
  name: list_subscriptions
  risk: read
  description: >-
    Lists subscriptions by customer email, status, plan or next purchase date. Use when finding a shopper's
    subscription or seeing which are due. A page holds at most 15.

- match: GET /api/rns/pub/subscriptions/{id}
  name: get_subscription
  risk: read
  description: >-
    Returns one subscription with its items, frequency, status and next purchase date. Use when answering
    about it or before changing it.

- match: PATCH /api/rns/pub/subscriptions/{id}
  name: update_subscription
  risk: destructive
  description: >-
    Changes a subscription's status, next date, plan, address or payment method. Use when the subscriber
    asks to pause, skip, reschedule or cancel. It changes future charges, and customerEmail is required, so
    ask for it if it is masked.

- match: PATCH /api/rns/pub/subscriptions/{id}/items/{itemId}
  name: update_subscription_item
  risk: destructive
  description: >-
    Changes the quantity, status or manual price of one item in a subscription, or skips it. Use when the
    subscriber wants to adjust a single product. itemId is the item's id in the subscription, not its SKU
    id.

- match: GET /api/rns/pub/cycles
  name: list_subscription_cycles
  risk: read
  description: >-
    Lists subscription cycles, each an attempt to place a recurring order, with their outcomes. Use when
    finding out why a renewal failed or which order it created.

- match: POST /api/rns/pub/cycles/{cycleId}/retry
  name: retry_subscription_cycle
  risk: destructive
  description: >-
    Runs a failed subscription cycle again, which can place an order and charge the subscriber. Use when the
    cause of the failure, such as a declined card, has been fixed.

- match: GET /reviews-and-ratings/api/rating/{productId}
  name: get_product_rating
  risk: read
  description: >-
    Returns a product's average rating and number of reviews. Use when you need the score rather than what
    reviewers wrote.

- match: GET /reviews-and-ratings/api/reviews
  name: list_reviews
  risk: read
  description: >-
    Lists product reviews, filtered by product or approval. Use when reading what shoppers say or what
    awaits moderation. Set from and to, since only the first few come back otherwise.
