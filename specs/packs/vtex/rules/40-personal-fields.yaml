# Shoppers' data, masked unless the tenant shows it. City, state and country stay readable,
# as do ids, so that records can still be grouped and followed.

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
    - firstName
    - lastName
    - clientName
    - receiverName
    - cardHolder
    - email
    - emailAlias
    - emailTracked
    - clientEmail
    - customerEmail
    - clientDocument
    - document
    - "*corporateDocument"
    - stateInscription
    - "*phone"
    - birthDate
    - availableAddresses
    - selectedAddresses
    - billingAddress
    - invoiceData.address
    # Spelled out, because a bare `address` would also hide pickup points.
    - shippingData.address.street
    - shippingData.address.number
    - shippingData.address.complement
    - shippingData.address.reference
    - shippingData.address.neighborhood
    - shippingData.address.postalCode
    - shippingData.address.geoCoordinates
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

# The entity is often an argument, so every Master Data record gets the fields of customers and
# addresses, and the Portuguese names that stores tend to give their own.
- match: ["* /api/dataentities/*/documents*", GET /api/dataentities/*/search, GET /api/dataentities/*/scroll]
  personal_fields:
    - firstName
    - lastName
    - fullName
    - receiverName
    - "*email*"
    - "*_USER.Login"
    - document
    - "*corporateDocument"
    - stateRegistration
    - "*phone*"
    - birthDate*
    - gender
    - profilePicture
    - street
    - number
    - complement
    - reference
    - neighborhood
    - postalCode
    - geoCoordinate*
    - availableAddresses
    - nome
    - sobrenome
    - "*cpf*"
    - rg
    - celular
    - whatsapp
    - "*nascimento"
    - endereco
    - cep

# `document` wraps the whole record here, custom fields included.
- match: ["* /api/storage/profile-system/profiles*", "* /api/storage/profile-system/prospects*"]
  personal_fields: [document]

# A transaction's name and value pairs hold the shopper's profile and address as JSON text.
- match: ["* /api/pvt/transactions*", "* /api/payments/transactions/*"]
  personal_fields: [buyer, fields.value, ipAddress, macId, userAgent, vtexFingerprint]

- match:
    - "* /api/card-token-vault/*"
    - "* /api/payments/pvt/account*"
    - GET /api/pvt/accounts/{accountId}
  personal_fields: [holderName, email, document, phoneNumber, address]

# A gift card's owner is often given as an email or a CPF.
- match: ["* /giftcards*", "* /api/giftcardproviders/*/giftcards*"]
  personal_fields: [profileId, email, document]

- match: "* /api/creditcontrol/*"
  personal_fields: [email, document]

- match: "* /reviews-and-ratings/*"
  personal_fields: [reviewerName, shopperId, location]

- match: GET /api/addon/pvt/giftlist/get/{listId}
  personal_fields: [$.name, address, eventLocation, giftListMembers, memberNames, message, profileSystemUserAddressName, urlFolder]

# B2B buyers and other storefront users.
- match:
    - "* /api/budgets/*"
    - "* /api/license-manager/storefront/user*"
    - "* */organization-units/*/users"
    - "* /api/authenticator/*storefront/users"
    - "* /api/user-rights/*"
  personal_fields: [email, login, identifier]
- match: [GET /api/vtexid/pvt/user/info, POST /api/vtexid/credential/validate]
  personal_fields: [$.name, $.user, email, phoneNumber]

- match: "* /api/sessions"
  personal_fields: [namespaces.profile, "*email"]
