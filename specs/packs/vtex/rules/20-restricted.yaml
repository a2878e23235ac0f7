# No wildcard enables these: staff must name each one.

# They return or mint credentials.
- restricted: true
  match:
    - GET /api/vlm/account
    - POST /api/vlm/appkeys
    - PATCH /api/vtexid/apikey/{apiKey}/apitoken/renew
    - POST /api/vtexid/apptoken/login
    - POST /api/vtexid/audience/webstore/provider/oauth/exchange
    - "* /api/vtexid/pub/authentication/*"
    - POST /api/vtexid/refreshtoken/webstore
    - "* /api/authenticator/*punchout/*"
    - POST /api/edge/private-certificates/sign
    - POST /api/sessions
    - PATCH /api/sessions
    - POST /auth
    - POST /sso/marketplace
    - POST /token

# They unmask personal data.
- restricted: true
  match:
    - GET /api/storage/profile-system/*/unmask
    - GET /api/storage/profile-system/profiles/{profileId}/addresses/{addressId}/versions/{versionId}
    - GET /api/orders/pvt/document/{orderId}

# They hand over personal data as a file, which cannot be masked. The report goes by email to any address.
- restricted: true
  match:
    - GET /api/dataentities/{entity}/documents/{id}/{field}/attachments/{file}
    - GET /api/shopeeintegration/order/shipping/label
    - POST /api/rns/pvt/reports/{reportName}/documents

# Protocols that a partner hosts. Several of them ask for the store's keys.
- match: "*"
  document:
    - VTEX - Antifraud Provider API.json
    - VTEX - B2B Password Migration Protocol.json
    - VTEX - External Promotions Protocol API.json
    - VTEX - Giftcard Provider Protocol.json
    - VTEX - Marketplace Protocol - External Seller *.json
    - VTEX - Payment Provider Protocol.json
  restricted: true
- restricted: true
  match:
    - POST /cancel-service
    - POST /create-service
    - POST /list-carriers
    - POST /pause-service
    - POST /rates

# The host is VTEX's, but the caller chooses whose app receives the request and the store's keys.
- match: "*"
  document: VTEX - VTEX Shipping Network API.json
  restricted: true
