# Masked for every tenant. Tools whose purpose is to mint a credential are restricted instead,
# since masking their reply would lose it.

# Sellers' integration logins.
- match:
    - "* /api/catalog_system/pvt/seller"
    - "* /api/catalog_system/pvt/seller/*"
    - "* /api/catalog_system/pvt/sellers/*"
    - "* /seller-register/*"
  secret_fields: [password]

- match: [GET /api/vlm/account, GET /api/vlm/appkeys, "PUT /api/vlm/appkeys/{id}"]
  secret_fields: [appKey, appToken, token]

# A redemption code spends a gift card. Carts and orders repeat it, along with card data.
- match:
    - "* /giftcards*"
    - "* /api/giftcardproviders*"
    - "* /api/checkout/pub/*"
    - "* /checkout/*"
    - "* /api/oms/*"
    - "* /api/orders/*"
    - "* /api/order-system/*"
    - "* /api/order-integration/*"
    - "* /api/fulfillment/pvt/orders*"
    - "* /api/rns/*"
    - "* /api/profile-system/*"
    - "* /api/storage/profile-system/profiles*"
    - "* /api/storage/profile-system/prospects*"
  secret_fields: ["*redemptionCode", redemptionToken, cardNumber, cvv2]

- match: "* /api/giftcardproviders*"
  secret_fields: [appKey, appToken]

# What VTEX presents to the store's own services.
- match: "* /api/orders/hook/config"
  secret_fields: [headers]
- match: "* /api/checkout/pvt/configuration/orderForm"
  secret_fields: [authorizationHeader]
- match: "* /api/authenticator/v1/tenants/features/{name}"
  secret_fields: ["*secret*"]

# A payment provider's settings are name and value pairs, and its keys are among them.
- match: "* /api/pvt/affiliations*"
  secret_fields: [configuration.value]

# A payment's and a transaction's `fields` are name and value pairs. A callback URL is signed, and can settle a payment.
- match: ["* /api/pvt/transactions*", "* /api/payments/transactions/*"]
  secret_fields:
    - "*token"
    - "*signature"
    - "*secret*"
    - "*password"
    - "*callbackUrl"
    - "*redemptionCode"
    - appKey
    - cardNumber
    - csc
    - cvv*
    - securityCode
    - validationCode

# Tokens that can charge a saved card. One reply spells its field `providerCardTokentId`.
- match:
    - "* /api/card-token-vault/*"
    - "* /api/payments/pvt/account*"
    - GET /api/pvt/accounts/{accountId}
  secret_fields: [cardTokenData.value, cardTokenData.href, tokens.value, tokens.href, "providerCardToken*"]

# Master Data holds whatever a store puts in it, app settings included.
- match: ["* /api/dataentities/*/documents*", GET /api/dataentities/*/search, GET /api/dataentities/*/scroll]
  secret_fields: ["*password", senha, "*secret", "*token", apiKey, appKey, cardNumber]
