# Starter sets, one a job; model-labelled. A document is named only where operations share a route.

analyst_read_only:
  title:
    en: Analyst (read only)
    pt-br: Analista (somente leitura)
  description:
    en: Look at sales, products, prices, stock and promotions without changing anything.
    pt-br: Consultar vendas, produtos, preços, estoque e promoções sem alterar nada.
  tools:
    - GET /api/oms/pvt/orders/{orderId}
    - GET /api/oms/pvt/orders
    - GET /api/catalog/pvt/product/{productId}
    - GET /api/catalog_system/pvt/sku/stockkeepingunitbyid/{skuId}
    - GET /api/catalog_system/pvt/sku/stockkeepingunitByProductId/{productId}
    - GET /api/catalog_system/pub/category/tree/{categoryLevels}
    - GET /api/catalog_system/pvt/brand/list
    - GET /api/catalog_system/pub/products/search
    - GET /pricing/prices/{itemId}
    - GET /pricing/tables
    - GET /api/logistics/pvt/inventory/skus/{skuId}
    - GET /api/logistics/pvt/configuration/warehouses
    - GET /api/logistics/pvt/shipping-policies
    - GET /api/rnb/pvt/benefits/calculatorconfiguration
    - GET /api/rnb/pvt/coupon
    - GET /api/rnb/pvt/coupon/usage/{couponCode}
    - GET /api/rns/pub/subscriptions
    - GET /api/rns/pub/cycles
    - GET /top-searches
    - GET /reviews-and-ratings/api/reviews
    - GET /reviews-and-ratings/api/rating/{productId}
    - GET /api/catalog_system/pvt/saleschannel/list
    - GET /api/catalog_system/pvt/products/GetProductAndSkuIds
    - GET /api/catalog/pvt/stockkeepingunit/{skuId}
    - GET /api/catalog/pvt/stockkeepingunit/{skuId}/file
    - GET /api/catalog/pvt/product/{productId}/salespolicy
    - GET /api/logistics/pvt/configuration/docks

customer_service:
  title:
    en: Customer service
    pt-br: Atendimento ao cliente
  description:
    en: Find and cancel orders, correct customer details and manage subscriptions.
    pt-br: Localizar e cancelar pedidos, corrigir dados de clientes e gerenciar assinaturas.
  tools:
    - GET /api/oms/pvt/orders/{orderId}
    - GET /api/oms/pvt/orders/order-group/{orderGroup}
    - GET /api/oms/pvt/orders
    - GET /api/oms/user/orders
    - GET /api/oms/pvt/orders/{orderId}/conversation-message
    - GET /api/oms/pvt/orders/{orderId}/payment-transaction
    - GET /api/order-system/orders/{changeOrderId}/changes
    - GET /notes
    - POST /notes
    - POST /tasks
    - POST /api/oms/pvt/orders/{orderId}/cancel
    - match: GET /api/dataentities/{acronym}/search
      document: VTEX - MasterData API - v10.2.json
    - match: PATCH /api/dataentities/CL/documents/{id}
      document: VTEX - MasterData API - v10.2.json
    - match: PATCH /api/dataentities/AD/documents/{addressId}
      document: VTEX - MasterData API - v10.2.json
    - GET /api/checkout/pub/orderForm/{orderFormId}
    - match: POST /api/checkout/pub/orderForms/simulation
      document: VTEX - Checkout API.json
    - GET /api/checkout/pub/postal-code/{countryCode}/{postalCode}
    - GET /api/logistics/pvt/inventory/skus/{skuId}
    - match: GET /giftcards/{giftCardId}
      document: VTEX - Giftcard API.json
    - match: GET /giftcards/{giftCardId}/transactions
      document: VTEX - Giftcard API.json
    - GET /api/rnb/pvt/coupon/{couponCode}
    - GET /api/rns/pub/subscriptions
    - GET /api/rns/pub/subscriptions/{id}
    - PATCH /api/rns/pub/subscriptions/{id}
    - GET /api/rns/pub/cycles
    - POST /api/rns/pub/cycles/{cycleId}/retry
    - PATCH /api/rns/pub/subscriptions/{id}/items/{itemId}
    - POST /api/vtexid/password/expire

catalog_editor:
  title:
    en: Catalog editor
    pt-br: Edição de catálogo
  description:
    en: Create and edit products, SKUs, images, categories and brands.
    pt-br: Criar e editar produtos, SKUs, imagens, categorias e marcas.
  tools:
    - GET /api/catalog/pvt/product/{productId}
    - PUT /api/catalog/pvt/product/{productId}
    - GET /api/catalog_system/pvt/products/productgetbyrefid/{refId}
    - POST /api/catalog/pvt/product
    - GET /api/catalog_system/pvt/products/{productId}/specification
    - PUT /api/catalog/pvt/product/{productId}/specificationvalue
    - GET /api/catalog_system/pvt/sku/stockkeepingunitbyid/{skuId}
    - POST /api/catalog/pvt/stockkeepingunit
    - GET /api/catalog_system/pvt/sku/stockkeepingunitidbyrefid/{refId}
    - GET /api/catalog_system/pvt/sku/stockkeepingunitByProductId/{productId}
    - GET /api/catalog/pvt/stockkeepingunit/{skuId}
    - PUT /api/catalog/pvt/stockkeepingunit/{skuId}
    - GET /api/catalog_system/pvt/sku/stockkeepingunitbyean/{ean}
    - GET /api/catalog/pvt/stockkeepingunit/{skuId}/ean
    - POST /api/catalog/pvt/stockkeepingunit/{skuId}/ean/{ean}
    - GET /api/catalog/pvt/stockkeepingunit/{skuId}/file
    - POST /api/catalog/pvt/stockkeepingunit/{skuId}/file
    - PUT /api/catalog/pvt/stockkeepingunit/{skuId}/file/reorder
    - GET /api/catalog/pvt/stockkeepingunit/{skuId}/specification
    - PUT /api/catalog/pvt/stockkeepingunit/{skuId}/specificationvalue
    - GET /api/catalog_system/pub/category/tree/{categoryLevels}
    - GET /api/catalog/pvt/category/{categoryId}
    - PUT /api/catalog/pvt/category/{categoryId}
    - POST /api/catalog/pvt/category
    - GET /api/catalog_system/pub/specification/field/listByCategoryId/{categoryId}
    - GET /api/catalog_system/pvt/brand/list
    - POST /api/catalog/pvt/brand
    - GET /api/catalog/pvt/brand/{brandId}
    - PUT /api/catalog/pvt/brand/{brandId}
    - POST /api/catalog/pvt/collection
    - GET /api/catalog/pvt/collection/{collectionId}/products
    - GET /api/catalog/pvt/collection/{collectionId}
    - GET /api/catalog/pvt/product/{productId}/salespolicy
    - POST /api/catalog/pvt/product/{productId}/salespolicy/{tradepolicyId}
    - GET /api/catalog_system/pvt/products/GetIndexedInfo/{productId}
    - GET /api/catalog/pvt/product/{productId}/language
    - PUT /api/catalog/pvt/product/{productId}/language
    - GET /api/catalog_system/pub/products/search
    - GET /api/catalog_system/pvt/products/GetProductAndSkuIds
    - GET /api/catalog_system/pvt/saleschannel/list
    - GET /pricing/prices/{itemId}
    - GET /api/logistics/pvt/inventory/skus/{skuId}
    - GET /api/logistics/pvt/configuration/warehouses
    - GET /api/logistics/pvt/configuration/docks

pricing_promotions:
  title:
    en: Prices and promotions
    pt-br: Preços e promoções
  description:
    en: Read and change prices, promotions and coupons.
    pt-br: Consultar e alterar preços, promoções e cupons.
  tools:
    - GET /pricing/prices/{itemId}
    - PUT /pricing/prices/{itemId}
    - GET /pricing/prices/{itemId}/fixed
    - PATCH /pricing/prices/{itemId}/fixed
    - GET /pricing/prices/{itemId}/fixed/{priceTableId}
    - POST /pricing/prices/{itemId}/fixed/{priceTableId}
    - DELETE /pricing/prices/{itemId}/fixed/{priceTableId}
    - GET /pricing/prices/{itemId}/computed/{priceTableId}
    - GET /pricing/pipeline/catalog/{priceTableId}
    - GET /pricing/tables
    - GET /api/rnb/pvt/benefits/calculatorconfiguration
    - GET /api/rnb/pvt/benefits/calculatorconfiguration/search
    - GET /api/rnb/pvt/calculatorconfiguration/{idCalculatorConfiguration}
    - POST /api/rnb/pvt/calculatorconfiguration
    - POST /api/rnb/pvt/archive/calculatorConfiguration/{idCalculatorConfiguration}
    - POST /api/rnb/pvt/unarchive/calculatorConfiguration/{idCalculatorConfiguration}
    - GET /api/rnb/pvt/coupon
    - POST /api/rnb/pvt/coupon
    - GET /api/rnb/pvt/coupon/{couponCode}
    - POST /api/rnb/pvt/archive/coupon/{couponCode}
    - POST /api/rnb/pvt/coupons
    - GET /api/rnb/pvt/coupon/usage/{couponCode}
    - match: POST /api/checkout/pub/orderForms/simulation
      document: VTEX - Checkout API.json
    - GET /api/catalog_system/pvt/sku/stockkeepingunitidbyrefid/{refId}
    - GET /api/catalog_system/pvt/saleschannel/list

fulfilment_inventory:
  title:
    en: Fulfilment and inventory
    pt-br: Expedição e estoque
  description:
    en: Handle, invoice and track orders, and keep stock and pickup points up to date.
    pt-br: Preparar, faturar e rastrear pedidos, e manter estoque e pontos de retirada em dia.
  tools:
    - GET /api/oms/pvt/orders/{orderId}
    - GET /api/oms/pvt/orders
    - POST /api/oms/pvt/orders/{orderId}/start-handling
    - POST /api/oms/pvt/orders/{orderId}/invoice
    - PATCH /api/oms/pvt/orders/{orderId}/invoice/{invoiceNumber}
    - PUT /api/oms/pvt/orders/{orderId}/invoice/{invoiceNumber}/tracking
    - POST /api/order-system/orders/{changeOrderId}/changes/preview
    - GET /api/logistics/pvt/inventory/skus/{skuId}
    - GET /api/logistics/pvt/inventory/items/{skuId}/warehouses/{warehouseId}
    - PATCH /api/logistics/pvt/inventory/skus/{skuId}/warehouses/{warehouseId}/quantity
    - PATCH /api/logistics/pvt/inventory/skus/{skuId}/warehouses/{warehouseId}/lead-time
    - GET /api/logistics/pvt/inventory/items/{skuId}/warehouses/{warehouseId}/supplyLots
    - PUT /api/logistics/pvt/inventory/items/{skuId}/warehouses/{warehouseId}/supplyLots/{supplyLotId}
    - GET /api/logistics/pvt/inventory/reservations/{warehouseId}/{skuId}
    - GET /api/logistics/pvt/configuration/warehouses
    - GET /api/logistics/pvt/configuration/docks
    - GET /api/logistics/pvt/shipping-policies
    - GET /api/logistics/pvt/shipping-policies/{id}
    - GET /api/logistics/pvt/configuration/freights/{carrierId}/{postalcode}/values
    - POST /api/logistics/pvt/shipping/calculate
    - GET /api/logistics/pvt/configuration/holidays
    - PUT /api/logistics/pvt/configuration/holidays/{holidayId}
    - GET /api/logistics/pvt/configuration/pickuppoints
    - GET /api/logistics/pvt/configuration/pickuppoints/{pickupPointId}
    - PUT /api/logistics/pvt/configuration/pickuppoints/{pickupPointId}
    - GET /api/catalog_system/pvt/sku/stockkeepingunitidbyrefid/{refId}
    - GET /api/catalog_system/pvt/sku/stockkeepingunitbyean/{ean}

finance:
  title:
    en: Finance
    pt-br: Financeiro
  description:
    en: Trace, capture and refund payments, and manage gift cards and customer credit.
    pt-br: Acompanhar, capturar e estornar pagamentos, e gerenciar vales-presente e crédito de clientes.
  tools:
    - GET /api/oms/pvt/orders/{orderId}
    - GET /api/oms/pvt/orders
    - GET /api/oms/pvt/orders/{orderId}/payment-transaction
    - match: GET /api/pvt/transactions/{transactionId}
      document: VTEX - Payments Gateway API.json
    - GET /api/pvt/transactions/{transactionId}/payments/{paymentId}
    - GET /api/pvt/transactions/{transactionId}/settlements
    - POST /api/pvt/transactions/{transactionId}/settlement-request
    - POST /api/pvt/transactions/{transactionId}/refunding-request
    - POST /api/pvt/transactions/{transactionId}/cancellation-request
    - POST /api/oms/pvt/orders/{orderId}/payments/{paymentId}/payment-notification
    - GET /api/pvt/installments
    - GET /api/pvt/rules
    - GET /api/pvt/merchants/payment-systems
    - match: GET /giftcards/{giftCardId}
      document: VTEX - Giftcard API.json
    - match: GET /giftcards/{giftCardId}/transactions
      document: VTEX - Giftcard API.json
    - match: POST /giftcards
      document: VTEX - Giftcard API.json
    - match: POST /giftcards/{giftCardId}/transactions
      document: VTEX - Giftcard API.json
    - GET /api/creditcontrol/invoices
    - GET /api/creditcontrol/accounts/{creditAccountId}/invoices
    - POST /api/creditcontrol/accounts/{creditAccountId}/invoices/{invoiceId}/payments
    - GET /api/creditcontrol/accounts/{creditAccountId}
    - GET /api/creditcontrol/accounts/{creditAccountId}/statements

b2b_account_manager:
  title:
    en: B2B account manager
    pt-br: Gestão de contas B2B
  description:
    en: Manage contracts, addresses, buyers and credit, and look at budgets.
    pt-br: Gerenciar contratos, endereços, compradores e crédito, e consultar orçamentos.
  tools:
    - GET /api/dataentities/CL/documents/{contractId}
    - match: PATCH /api/dataentities/CL/documents/{contractId}
      document: VTEX - B2B Contracts API.json
    - GET /api/dataentities/AD/search
    - match: POST /api/dataentities/AD/documents
      document: VTEX - B2B Addresses API.json
    - match: PATCH /api/dataentities/AD/documents/{addressId}
      document: VTEX - B2B Addresses API.json
    - GET /api/dataentities/shopper/search
    - GET /api/dataentities/shopper/documents/{buyerId}
    - GET /api/organization-units/v1
    - GET /api/organization-units/v1/{organizationUnitId}
    - GET /api/organization-units/v1/{organizationUnitId}/children
    - POST /api/organization-units/v1
    - GET /api/vtexid/organization-units/{organizationUnitId}/users
    - POST /api/vtexid/organization-units/{organizationUnitId}/users
    - GET /api/license-manager/storefront/users/{email}/roles
    - GET /api/license-manager/storefront/role
    - POST /api/license-manager/storefront/roles/assign
    - GET /api/budgets/{contextType}/{contextId}
    - GET /api/budgets/{contextType}/{contextId}/{budgetId}
    - GET /api/budgets/{contextType}/{contextId}/{budgetId}/statements
    - GET /api/budgets/{contextType}/{contextId}/{budgetId}/allocations
    - GET /{accountName}/authorization-dimensions
    - GET /api/creditcontrol/accounts
    - GET /api/creditcontrol/accounts/{creditAccountId}
    - GET /api/creditcontrol/accounts/{creditAccountId}/invoices
    - PUT /api/creditcontrol/accounts/{creditAccountId}/invoices/{invoiceId}/postponement
    - PUT /api/creditcontrol/accounts/{creditAccountId}/creditlimit
    - GET /api/oms/pvt/orders

marketplace_operator:
  title:
    en: Marketplace operator
    pt-br: Operação de marketplace
  description:
    en: Invite and manage sellers, set commissions and review their offers.
    pt-br: Convidar e gerenciar sellers, definir comissões e revisar suas ofertas.
  tools:
    - GET /seller-register/pvt/sellers
    - GET /seller-register/pvt/sellers/{sellerId}
    - PATCH /seller-register/pvt/sellers/{sellerId}
    - GET /seller-register/pvt/sellers/{sellerId}/commissions
    - PUT /seller-register/pvt/sellers/{sellerId}/commissions
    - GET /seller-register/pvt/seller-leads
    - POST /seller-register/pvt/seller-leads
    - GET /suggestions
    - GET /suggestions/{sellerId}/{sellerSkuId}
    - PUT /suggestions/{sellerId}/{sellerskuid}/versions/{version}/matches/{matchid}
    - PUT /suggestions/matches/action/{actionName}
    - GET /offer-manager/pvt/offers
    - GET /offer-manager/pvt/product/{productId}/sku/{skuId}
    - GET /sku-binding/pvt/skusellers/{skuId}
    - GET /sku-binding/pvt/skuseller/list/bysellerId/{sellerId}
    - POST /sku-binding/pvt/skuseller/activate/{sellerId}/{skuSellerId}
    - POST /sku-binding/pvt/skuseller/inactivate/{sellerId}/{skuSellerId}
    - GET /api/oms/pvt/orders/{orderId}
    - GET /api/oms/pvt/orders
