overlay: 1.0.0
info:
  title: Corrections to VTEX's OpenAPI documents
  version: 1.0.0
actions:
  # Servers

  - description: Never send store keys over plain HTTP.
    x-document: VTEX - Data Subject Rights.json
    target: $.servers[?@.url == 'http://api.vtex.com']
    update: {url: "https://api.vtex.com"}
  - description: These servers repeat the /pricing prefix of the path; the document's server is right.
    x-document: VTEX - Pricing API.json
    target: $.paths.*[?@.servers[0].url == 'https://api.vtex.com/{account}/pricing'].servers
    remove: true
  - description: These servers belong to another merchant; the document's server is right.
    x-document: VTEX - Search API.json
    target: $.paths['/api/catalog_system/pub/products/crossselling/showtogether/{productId}', '/api/catalog_system/pub/products/crossselling/accessories/{productId}'].get.servers
    remove: true
  - description: The bundle calculation would send store keys to example.com.
    x-document: VTEX - Promotions & Taxes API.json
    target: $.paths['/pub/bundles'].post.servers[0]
    update:
      url: https://{accountName}.{environment}.com.br/api/rnb
      variables:
        accountName: {default: account}
  - description: Some of the price sheet servers have a placeholder for an environment.
    x-document: VTEX - Promotions & Taxes API.json
    target: $.paths.*.*.servers.*.variables.environment
    update: {default: vtexcommercestable}
  - description: The environment has no default.
    x-document: VTEX - Shopee Integration API.json
    target: $.servers.*.variables.environment
    update: {default: vtexcommercestable}
  - description: Use the account's host, which these operations also list, instead of the shop's own domain.
    x-document: [VTEX - Intelligent Search API.json, VTEX - VTEX ID API.json]
    target: $.paths[?@.servers[1]].servers[?@.variables.storeDomain]
    remove: true
  - description: This bin operation inherits the order service's address instead of the bin service's.
    x-document: VTEX - Pick and Pack Order Changes API.json
    target: $.paths['/{skuId}/warehouses'][?@.security && !@.servers]
    update:
      servers:
        - url: https://{accountName}.myvtex.com/pickpack/bin-location
          variables:
            accountName: {default: account}

  # Security

  - description: Cart operations opt out of the document's security although they need permissions.
    x-document: VTEX - Checkout API.json
    target: $.paths.*.*.security
    remove: true
  - description: These need the store's keys but declare no security, Suggestions only in older revisions.
    x-document: [VTEX - Headless CMS API.json, VTEX - Marketplace APIs - Suggestions.json]
    target: $.paths.*[?@.responses && !@.security]
    update:
      security: [{appKey: [], appToken: []}]
  - description: Reading a card needs a permission but declares no security.
    x-document: VTEX - Payments Gateway API.json
    target: $.paths['/api/payments/pvt/account/{cardId}'][?@.responses && !@.security]
    update:
      security: [{appKey: [], appToken: []}]
  - description: The id "unmask" would turn a masked read into the restricted one beside it.
    x-document: VTEX - Profile System.json
    target: $.components.parameters[?@.name == 'addressId' || @.name == 'prospectId'].schema
    update:
      not: {pattern: "[Uu][Nn][Mm][Aa][Ss][Kk]"}

  # Headers

  - description: Transport headers are the HTTP client's business.
    x-document:
      - VTEX - Recommendations BFF API.json
      - VTEX - Marketplace Protocol - External Seller Fulfillment.json
    target: >-
      $.paths.*.*.parameters[?@.in == 'header' && (@.name == 'user-agent' || @.name == 'accept-enconding'
      || @.name == 'traceparent' || @.name == 'x-forwarded-for' || @.name == 'x-forwarded-proto'
      || @.name == 'x-vtex-cache-client-bypass' || @.name == 'x-vtex-operation-id')]
    remove: true
  - description: Master Data searches page by a header that these leave out.
    x-document: [VTEX - B2B *.json, VTEX - Custom Fields API.json]
    target: >-
      $.paths['/api/dataentities/contact_information/search', '/api/dataentities/customFieldValues/search',
      '/api/dataentities/customFieldSettings/search', '/api/dataentities/shopper/search'][?@.parameters
      && !@.parameters[?@.name == 'REST-Range']]
    update:
      parameters:
        - {name: REST-Range, in: header, schema: {type: string}}
  - description: Give the syntax of the paging header.
    x-document: [VTEX - B2B *.json, VTEX - Custom Fields API.json, VTEX - MasterData API*.json]
    target: $.paths.*.get.parameters[?@.name == 'REST-Range']
    update: &rest-range
      required: true
      description: >-
        Which records to return, as resources=FROM-TO counting from 0, such as resources=0-50.
        At most 100 a call. The total comes back in REST-Content-Range.
  - description: The same, where the header is a shared parameter.
    x-document: VTEX - Master Data API - v2.json
    target: $.components.parameters[?@.name == 'REST-Range']
    update: *rest-range
  - description: Give the syntax of the paging header without the stray underscores.
    x-document: [VTEX - GiftCard Hub API.json, VTEX - Giftcard API.json]
    target: $.paths.*.*.parameters[?@.name == 'REST-Range']
    update:
      description: Which records to return, as resources=FROM-TO counting from 0, such as resources=0-49.

  # Paths and queries

  - description: Facets are a run of key/value segments.
    x-document: VTEX - Intelligent Search API*.json
    target: $.components.parameters[?@.name == 'facets']
    update:
      x-portaria-spans: true
      description: >-
        Filters as key/value pairs joined by slashes, with no slash at either end. Start with the sales
        channel, as in trade-policy/1 or trade-policy/1/category-1/shoes/color/blue. Repeat a key to accept
        either value.
  - description: A lone slash is not a value that can be sent.
    x-document: VTEX - Intelligent Search API*.json
    target: $.components.parameters[?@.name == 'facets'].schema.default
    remove: true
  - description: A facet search takes several terms, one a segment.
    x-document: VTEX - Search API.json
    target: $.paths['/api/catalog_system/pub/facets/search/{term}'].get.parameters[?@.name == 'term']
    update: {x-portaria-spans: true}
  - description: The name has a trailing space.
    x-document: VTEX - Marketplace APIs.json
    target: $.components.parameters[?@.name == 'group ']
    update: {name: group}
  - description: These are filters; requiring them would make it impossible to list every lead.
    x-document: VTEX - Marketplace APIs.json
    target: $.components.parameters['isConnected', 'search', 'status', 'orderBy']
    update: {required: false}
  - description: The account is one filter among several in a store-wide search.
    x-document: VTEX - Customer Credit API.json
    target: $.paths['/api/creditcontrol/invoices'].get.parameters[?@.name == 'creditAccountId']
    update: {required: false}

  # The order list

  - description: Totals need a parameter that the document does not declare.
    x-document: VTEX - Orders API.json
    target: $.paths['/api/oms/pvt/orders'][?@.parameters && !@.parameters[?@.name == '_stats']]
    update:
      parameters:
        - name: _stats
          in: query
          description: >-
            Send 1 to get totals over every matching order, not just this page. stats.stats.totalValue
            then has Count, and Sum and Mean in cents.
          schema: {type: integer, enum: [1]}
  - description: Spell out the date filter, whose value repeats the field name.
    x-document: VTEX - Orders API.json
    target: $.paths['/api/oms/pvt/orders'].get.parameters[?@.name == 'f_creationDate']
    update:
      description: >-
        When the order was placed, as creationDate:[FROM TO UNTIL] in UTC. For 10 March 2026 in Brasília
        (UTC-3): creationDate:[2026-03-10T03:00:00.000Z TO 2026-03-11T02:59:59.999Z]
  - description: The same form, for the payment date.
    x-document: VTEX - Orders API.json
    target: $.paths['/api/oms/pvt/orders'].get.parameters[?@.name == 'f_authorizedDate']
    update:
      description: When the order was authorized, as authorizedDate:[FROM TO UNTIL], with times as in f_creationDate.
  - description: The same form, for the invoice date.
    x-document: VTEX - Orders API.json
    target: $.paths['/api/oms/pvt/orders'].get.parameters[?@.name == 'f_invoicedDate']
    update:
      description: When the order was invoiced, as invoicedDate:[FROM TO UNTIL], with times as in f_creationDate.
  - description: A coupon code is the natural guess here, and it is wrong.
    x-document: VTEX - Orders API.json
    target: $.paths['/api/oms/pvt/orders'].get.parameters[?@.name == 'f_RnB']
    update:
      description: The id of a promotion that the order received. A coupon code does not work here.
  - description: These examples are not values that work.
    x-document: VTEX - Orders API.json
    target: $.paths['/api/oms/pvt/orders'].get.parameters[?@.name == 'orderBy' || @.name == 'searchField' || @.name == 'f_RnB'].schema.example
    remove: true
  - description: One example names the wrong field, and all three start the day an hour before Brasília does.
    x-document: VTEX - Orders API.json
    target: $.paths['/api/oms/pvt/orders'].get.parameters[?@.name == 'f_creationDate' || @.name == 'f_authorizedDate' || @.name == 'f_invoicedDate']..example
    remove: true
  - description: The document calls it a number of pages.
    x-document: VTEX - Orders API.json
    target: $.paths['/api/oms/pvt/orders'].get.parameters[?@.name == 'page']
    update:
      description: Which page to get, from 1 to 30.

  # Money

  - description: These amounts are in cents, so refuse a decimal instead of moving a hundredth of it.
    x-document: VTEX - Payments Gateway API.json
    target: $.components.schemas['SettlethetransactionRequest', 'RefundthetransactionRequest', 'CancelthetransactionRequest'].properties['value', 'freight', 'tax']
    update:
      type: integer
      description: "Amount in cents: 129.90 is 12990."
  - description: An invoice total is cents written as text, so refuse a separator.
    x-document: VTEX - Orders API.json
    target: $.paths['/api/oms/pvt/orders/{orderId}/invoice'].post.requestBody.content.*.schema.properties.invoiceValue
    update:
      pattern: "^[0-9]+$"
      description: "Invoice total in cents, digits only and above zero: 129.90 is 12990."
  - description: A markup worked out from two prices is rarely whole.
    x-document: VTEX - Pricing API.json
    target: $.paths['/pricing/prices/{itemId}'].put.requestBody.content.*.schema.properties.markup
    update:
      type: number
      description: Percentage added to costPrice to give basePrice. Send exactly two of these three.
  - description: State the unit, and the rule that the field descriptions contradict.
    x-document: VTEX - Pricing API.json
    target: $.paths['/pricing/prices/{itemId}'].put.requestBody.content.*.schema.properties.basePrice
    update:
      description: Selling price as a decimal, such as 129.90. Send exactly two of basePrice, costPrice and markup.
  - description: The same, for the cost.
    x-document: VTEX - Pricing API.json
    target: $.paths['/pricing/prices/{itemId}'].put.requestBody.content.*.schema.properties.costPrice
    update:
      description: Cost to the store as a decimal. Send exactly two of basePrice, costPrice and markup.

  # Bodies

  - description: Many bodies that a call cannot do without are not marked required.
    target: $.paths.*['post', 'put', 'patch'].requestBody
    update: {required: true}
  - description: These deletions name what to delete in the body.
    x-document:
      - VTEX - Organization Units API.json
      - VTEX - Reviews and Ratings API.json
      - VTEX - Storefront *.json
    target: $.paths.*.delete.requestBody
    update: {required: true}
  - description: The Content-Type parameter asks for JSON Patch here, unlike the body.
    x-document: VTEX - Marketplace Protocol - External Marketplace Mapper.json
    target: $.paths['/api/channel-manager/connector/:connectorId'].patch.requestBody.content
    update:
      application/json-patch+json:
        schema:
          type: object
          required: [op, path, value]
          properties:
            op: {type: string, description: "The JSON Patch operation, such as replace."}
            path: {type: string, description: The setting to change.}
            value: {type: string, description: Its new value.}
  - description: Drop the media type that the action above replaces.
    x-document: VTEX - Marketplace Protocol - External Marketplace Mapper.json
    target: $.paths['/api/channel-manager/connector/:connectorId'].patch.requestBody.content['application/json']
    remove: true

  # Requirements that are stale, misspelled or on the wrong level

  - description: These two fields belong to the reply.
    x-document: VTEX - Catalog API.json
    target: $.paths['/api/catalog/pvt/collection'].post.requestBody.content.*.schema.required[?@ == 'TotalProducts' || @ == 'Type']
    remove: true
  - description: A new brand has no id yet, and an update has it in the path.
    x-document: VTEX - Catalog API.json
    target: $.components.schemas.BrandCreateUpdateRequest.required[?@ == 'Id']
    remove: true
  - description: The requirement and the example spell this field with a small s.
    x-document: VTEX - Marketplace APIs - Sent Offers.json
    target: $.components.schemas.CreateFeedRequest.properties.SalesChannels
    remove: true
  - description: Define it under that spelling.
    x-document: VTEX - Marketplace APIs - Sent Offers.json
    target: $.components.schemas.CreateFeedRequest.properties
    update:
      salesChannels: {type: string, description: The id of the feed's sales channel.}
  - description: The examples only ever send null for this.
    x-document: VTEX - Marketplace APIs - Suggestions.json
    target: $.components.schemas.SaveSuggestionRequest.required[?@ == 'Updated']
    remove: true
  - description: A group does not contain groups.
    x-document: VTEX - Marketplace APIs.json
    target: $.components.schemas.Groups.required[?@ == 'groups']
    remove: true
  - description: These are fields of each category, not of the body.
    x-document: VTEX - Marketplace Protocol - External Marketplace Mapper.json
    target: $.paths['/api/mkp-category-mapper/categories/marketplace/{id}'].post.requestBody.content.*.schema.required[?@ == 'id' || @ == 'name']
    remove: true
  - description: These are fields of each item, not of the body.
    x-document: VTEX - Marketplace Protocol - External Marketplace Orders.json
    target: $.paths['/api/checkout/pub/orderForms/simulation'].post.requestBody.content.*.schema.required[?@ == 'id' || @ == 'quantity' || @ == 'seller']
    remove: true
  - description: This is the name of a schema, not of a field.
    x-document: VTEX - Pricing Hub.json
    target: $.components.schemas.items.required[?@ == 'itemsObject']
    remove: true

  # Fields that only the examples show, and types that they contradict

  - description: Declare the fields that the examples send.
    x-document: VTEX - Marketplace APIs - Suggestions.json
    target: $.components.schemas.SaveSuggestionRequest.properties
    update:
      NameComplete: {type: string, description: The full name of the product and SKU.}
      Updated: {type: string, nullable: true, description: May be left out.}
      Weight: {type: number}
  - description: Declare the required field that only the example shows.
    x-document: VTEX - Promotions & Taxes API.json
    target: $.paths['/pub/bundles'].post.requestBody.content.*.schema.properties
    update:
      params:
        type: array
        description: Context for the calculation, as name and value pairs.
        items:
          type: object
          properties:
            name: {type: string}
            value: {type: string}
  - description: The example sends null for this required field.
    x-document: VTEX - Checkout API.json
    target: $.components.schemas.UpdateorderFormconfigurationRequest.properties.apps
    update: {nullable: true}
  - description: The value's type depends on the field being changed; it is not always a boolean.
    x-document: VTEX - Marketplace APIs.json
    target: $.paths['/seller-register/pvt/sellers/{sellerId}'].patch.requestBody.content.*.schema.items.properties.value.type
    remove: true

  # Master Data, where each store adds fields of its own

  - description: Profiles, addresses and buyers take the store's own fields too.
    x-document: [VTEX - MasterData API*.json, VTEX - B2B Buyer Data API.json]
    target: $.components.schemas['createUpdateProfileRequests', 'createUpdateAddressRequests', 'BuyerDocumentRequest']
    update: {additionalProperties: true}
  - description: A placeholder for any field is written as if it were one.
    x-document: VTEX - MasterData API*.json
    target: $.paths.*.*.requestBody.content.*.schema.properties['{fieldName}']
    remove: true
  - description: A schema also takes JSON Schema keywords and Master Data's v- settings.
    x-document: VTEX - Master Data API - v2.json
    target: $.components.schemas.SaveschemabynameRequest
    update: {additionalProperties: true}

  # Defaults that are only samples, which an agent would take for what happens when it sends nothing

  - description: Sample ids and filters.
    x-document: VTEX - Marketplace *.json
    target: >-
      $.paths.*.*.parameters[?@.in == 'path' || (@.in == 'query' && @.name != 'from' && @.name != 'to'
      && @.name != 'start' && @.name != 'offset' && @.name != 'limit' && @.name != 'matcherid')].schema.default
    remove: true
  - description: Sample seller filters.
    x-document: VTEX - Marketplace APIs.json
    target: >-
      $.components.parameters['categoryId', 'group', 'integration', 'isActive', 'isBetterScope', 'isConnected',
      'isVtex', 'keyword', 'sc', 'search', 'sellerType', 'status'].schema.default
    remove: true
  - description: Template placeholders for paging.
    x-document: VTEX - Marketplace APIs - Sent Offers.json
    target: $.paths.*.*.parameters[?@.name == 'from' || @.name == 'to'].schema.default
    remove: true
  - description: Sample ids.
    x-document: [VTEX - Subscriptions API v3.json, VTEX - VTEX Shipping Network API.json]
    target: $.paths.*.*.parameters[?@.in == 'path'].schema.default
    remove: true
  - description: Sample field values, among them automatic approval of sellers' products.
    x-document: VTEX - Marketplace APIs*.json
    target: $.components.schemas..properties.*.default
    remove: true
  - description: Sample category and price table ids.
    x-document: VTEX - Pricing Hub.json
    target: $.components.schemas..properties['categoriesIds', 'priceTableIds'].default
    remove: true
