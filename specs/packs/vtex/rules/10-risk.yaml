# Whatever is not a GET is destructive unless a rule says otherwise. The starter tools, in the
# later files, state their own risk. All of these labels are model-labelled.

# Searches, simulations and checks sent by POST.
- risk: read
  match:
    - POST /v1/rma/{publisher_id}
    - POST /api/audience-manager/pvt/audience
    - POST /api/budgets/{contextType}/{contextId}/allocations/query
    - POST /api/catalog_system/pub/sku/stockkeepingunitidsbyrefids
    - POST /api/checkout/pub/orderForms/simulation
    - POST /api/dataentities/{entity}/documents/{id}/clusters
    - POST /api/delivery-promise-suggestions/_search
    - POST /api/giftcardproviders/{providerId}/giftcards/_search
    - POST /api/logistics-shipping/delivery-zones/_search/v2
    - POST /api/logistics-shipping/pickuppoints/_search
    - POST /api/orders/expressions/jsonata
    - POST /api/orders/extendsearch/orders
    - POST /api/policy-engine/evaluate
    - POST /api/pricing-hub/prices
    - POST /api/pvt/payment-systems/search
    - POST /api/rns/pub/subscriptions/simulate
    - POST /api/rns/pub/subscriptions/{id}/simulate
    - POST /api/vtexid/credential/validate
    - POST /giftcards/_search
    - POST /price-sheet/context
    - POST /pub/bundles

# The same, in protocols that a partner hosts.
- risk: read
  match:
    - POST /authentication
    - POST /calculatePromotion
    - POST /list-carriers
    - POST /pvt/orderForms/simulation
    - POST /rates

# Catalog additions. Left destructive: kits and service values, which carry prices, and the members
# of collections and assortments, which decide what a promotion covers and who may buy what.
- risk: write
  match:
    - POST /api/catalog-seller-portal/brands
    - POST /api/catalog-seller-portal/category-tree/categories
    - POST /api/catalog-seller-portal/products
    - POST /api/catalog/pvt/attachment
    - POST /api/catalog/pvt/product/{productId}/specification
    - POST /api/catalog/pvt/skucomplement
    - POST /api/catalog/pvt/skuservicetype
    - POST /api/catalog/pvt/skuservicetypeattachment
    - POST /api/catalog/pvt/specification
    - POST /api/catalog/pvt/specificationgroup
    - POST /api/catalog/pvt/specificationvalue
    - POST /api/catalog/pvt/stockkeepingunit/{skuId}/attribute
    - POST /api/catalog/pvt/stockkeepingunit/{skuId}/specification
    - POST /api/catalog/pvt/supplier
    - POST /api/catalog_system/pvt/specification/field
    - POST /api/catalog_system/pvt/specification/fieldValue

# Cart details with no bearing on the total. Adding items stays destructive: it can set a manual price.
- risk: write
  match:
    - POST /api/checkout/pub/orderForm/{orderFormId}/attachments/clientPreferencesData
    - POST /api/checkout/pub/orderForm/{orderFormId}/messages/clear

# New records, log entries and events that overwrite nothing.
- risk: write
  match:
    - POST /api/b2b/import/buyer-orgs
    - POST /api/b2b/import/buyer-orgs/validate/{importId}
    - POST /api/oms/pvt/orders/{orderId}/interactions
    - POST /api/orders/pvt/document/{orderId}/actions/start-handling
    - POST /api/recommend-bff/v2/events/*
    - POST /api/recommend-bff/v2/users/start-session
    - POST /api/sent-offers/feeds/{feedId}/skus/{skuId}/interactions
    - POST /api/sent-offers/feeds/{feedId}/skus/{skuId}/interactions/{interactionId}/logs
    - POST /api/storage/profile-system/profiles/{profileId}/addresses
    - POST /api/storage/profile-system/prospects
    - POST /event
    - POST /notificator/{sellerId}/changenotification/{skuId}/inventory
    - POST /reviews-and-ratings/api/review
    - POST /reviews-and-ratings/api/reviews
    - POST /tasks/{taskId}/comments

# GETs that change state.
- match: GET /api/payments/pvt/payments/{paymentId}/payment-notification
  risk: destructive
  idempotent: false
  warning: This reports the payment as paid; it does not look anything up.
- match: [GET /api/orders/feed, GET /api/oms/pvt/feed/orders/status]
  risk: destructive
  idempotent: false
  warning: Reading the feed hides the returned items from the store's ERP for a while, so use the order list to look at orders.
- match: GET /checkout/changeToAnonymousUser/{orderFormId}
  risk: destructive
- match: GET /api/checkout/pub/orderForm
  risk: write
  idempotent: false
  warning: Each call creates a new, empty cart.
- match: [GET /api/authenticator/*punchout/finish, GET /api/vtexid/pub/authentication/start]
  risk: destructive
  idempotent: false
