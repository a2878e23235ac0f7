# Shoppers' data that the names known for every API (docs/masking.md) do not reach, and fields that those names would
# wrongly hide. City, state and country stay readable, as do ids, so that records can still be grouped and followed.

# Orders, carts and subscriptions share one shape.
- match:
    - "* /api/oms/*"
    - "* /api/orders/*"
    - "* /api/order-system/*"
    - "* /api/order-integration/*"
    - "* /api/fulfillment/pvt/orders*"
    - "* /api/checkout/pub/*"
    - "* /checkout/*"
    - "* /api/rns/*"
    - "* /api/profile-system/*"
  personal_fields:
    - emailAlias
    - emailTracked
    - document
    - "*corporateDocument"
    # Free text and documents that repeat the above.
    - embeddedInvoice
    - giftRegistryData.description
    - lastMessage*
    - openTextField

# Emails to a shopper quote their name and address.
- match: GET */conversation-message
  personal_fields: [body, firstWords, to, from.name]

- match: GET /api/rns/pvt/reports/{reportName}/documents/{documentId}
  personal_fields: [linkToDownload]

# The entity is often an argument, so every Master Data record is taken for a customer or an address.
- match: ["* /api/dataentities/*/documents*", GET /api/dataentities/*/search, GET /api/dataentities/*/scroll]
  personal_fields:
    - "*email*"
    - "*_USER.Login"
    - document
    - documento
    - "*corporateDocument"
    - stateRegistration
    - "*phone*"
    - gender
    - sexo
    - profilePicture
    - nome
    - number
    - numero
    - complement
    - complemento
    - reference
    - geoCoordinate*
    - celular
    - whatsapp

# `document` wraps the whole record here, custom fields included.
- match: ["* /api/storage/profile-system/profiles*", "* /api/storage/profile-system/prospects*"]
  personal_fields: [document]

# Among a payment's name and value pairs, `dueDate` and `bin` are a card's.
- match: ["* /api/pvt/transactions*", "* /api/payments/transactions/*"]
  personal_fields: [fields.bin, fields.document, fields.dueDate, macId, "*fingerprint"]

- match:
    - "* /api/card-token-vault/*"
    - "* /api/payments/pvt/account*"
    - GET /api/pvt/accounts/{accountId}
  personal_fields: [bin, document, expiration]

# A gift card's owner is often given as an email or a CPF.
- match: ["* /giftcards*", "* /api/giftcardproviders/*/giftcards*"]
  personal_fields: [profileId, document]

- match: "* /api/creditcontrol/*"
  personal_fields: [document]

- match: "* /reviews-and-ratings/*"
  personal_fields: [shopperId, location]

- match: GET /api/addon/pvt/giftlist/get/{listId}
  personal_fields: [$.name, eventLocation, giftListMembers, memberNames, message, profileSystemUserAddressName, urlFolder]

# B2B buyers and other storefront users.
- match:
    - "* /api/budgets/*"
    - "* /api/license-manager/storefront/user*"
    - "* */organization-units/*/users"
    - "* /api/authenticator/*storefront/users"
    - "* /api/user-rights/*"
  personal_fields: [login, identifier, requestedBy]
- match: [GET /api/vtexid/pvt/user/info, POST /api/vtexid/credential/validate]
  personal_fields: [$.name, $.user]

- match: "* /api/sessions"
  personal_fields: [namespaces.profile, "*email"]

# Tracking's `carrier` is a driver, and a route's stops are shoppers' homes.
- match: "* *"
  document: VTEX - Tracking.json
  personal_fields: [companyContact, carrier.username, "carrier.*phone", carrier.mobile, "*latitude", "*longitude"]

# Staff who are named in a record's history.
- match: ["* /api/logistics-capacity/*", "* /api/b2b/import/*"]
  personal_fields: [log.who, importedUserName]

# A freight table's, a dock's and a pickup point's postal codes and addresses are the store's own.
- match: ["* /api/logistics/pvt/configuration/*", "* /api/logistics/pvt/shipping-policies*"]
  public_fields: [accountOwnerName, address, location, "*zipCode*", "*postalCode*"]

# A street that is looked up by its postal code is no one's address.
- match: GET /api/checkout/pub/postal-code/*
  public_fields: ["*"]
