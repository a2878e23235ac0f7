# Traps and retirements among the tools that keep VTEX's description.

- match: "*"
  document: [VTEX - Marketplace APIs - Sent Offers.json, VTEX - Pricing Hub.json]
  deprecated: true
- deprecated: true
  match:
    - POST /api/oms/pvt/orders/{orderId}/changes
    - GET /api/oms/pvt/feed/orders/status
    - GET /api/catalog_system/pub/specification/fieldGet/{fieldId}
    - "* /api/catalog_system/pvt/specification/field"
    - "* /api/catalog_system/pvt/specification/fieldValue*"

- match: GET /api/catalog/pvt/collection/inactive
  warning: Active collections are not in this list, so a missing collection may still exist.

- match: POST /api/catalog_system/pvt/products/{productId}/specification
  warning: Values left out are removed, so read the product's specifications first and send all that should stay.

- match:
    - PUT /api/catalog-seller-portal/products/{productId}
    - PUT /api/catalog-seller-portal/category-tree
    - PUT /api/catalog_system/pvt/seller
    - PUT /api/dataentities/{entity}/documents/{id}
    - PUT /api/logistics/pvt/shipping-policies/{id}
    - PUT /api/pvt/affiliations/{affiliationId}
    - PUT /api/pvt/rules/{ruleId}
    - POST /api/checkout/pvt/configuration/orderForm
  warning: Treat this as replacing the whole record, so read it first and send every field that should stay.

- match: GET /api/dataentities/{entity}/search
  document: VTEX - Master Data API - v2.json
  warning: Avoid * wildcards in filters, which can get the account's Master Data blocked with 503.
- match: GET /api/dataentities/{entity}/scroll
  warning: Send the reply's X-VTEX-MD-TOKEN as _token for the next page, and avoid * wildcards, which can get the account's Master Data blocked.

- match:
    - GET /api/oms/user/orders/{orderId}
    - GET /api/orders/pvt/document/{orderId}
    - GET /api/orders/pvt/document/{orderId}/change-summary
    - POST /api/orders/extendsearch/orders
    - POST /api/orders/pvt/document/{orderId}/invoices
    - POST /api/oms/pvt/orders/{orderId}/changes
    - PATCH /api/order-system/orders/{orderId}/changes
    - PUT /api/checkout/pub/orderForm/{orderFormId}/items/{itemIndex}/price
    - POST /api/checkout/pub/orderForm/{orderFormId}/attachments/paymentData
    - POST /api/checkout/pub/orderForm/{orderFormId}/transaction
    - PUT /api/checkout/pub/orders
  warning: "Amounts are in cents: 12990 is 129.90."

- match: [POST /api/orders/feed/config, DELETE /api/orders/feed/config, POST /api/orders/hook/config, DELETE /api/orders/hook/config]
  warning: Any ERP that uses the same API key depends on this configuration and may stop receiving orders.

- match: PATCH /api/vtexid/apikey/{apiKey}/apitoken/finish-renewal
  warning: Every integration still using the old token stops working, this connection included.

- match: POST /api/checkout/pub/gatewayCallback/{orderGroup}
  warning: VTEX expects the cookies set when the order was placed, which the gateway does not keep, so this may be refused.
