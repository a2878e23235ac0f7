# The amounts in reads' replies, and their units, for describe_tool. All of these labels are model-labelled.
# Fields that their description puts "in cents" need no rule. A path with `*` marks only numbers, and a later one wins.

- money: {list.totalValue: cents, list.items.price: cents, list.items.sellingPrice: cents}
  match:
    - GET /api/oms/pvt/orders
    - GET /api/oms/user/orders

- money:
    "*value": cents
    "*price": cents
    "*.tax": cents
    "*.total": cents
    "*giftCards.balance": cents
    items.manualPrice: cents
    items.shippingPrice: cents
    "*.rawValue": units
    "*.priceAtSubscriptionDate": units
  match:
    - GET /api/oms/pvt/orders/{orderId}
    - GET /api/oms/user/orders/{orderId}
    - GET /api/oms/pvt/orders/order-group/{orderGroup}
    - GET /api/oms/pvt/orders/{orderId}/payment-transaction
    - GET /api/order-system/orders/{changeOrderId}/changes
    - POST /api/order-system/orders/{changeOrderId}/changes/preview
    - GET /api/checkout/pub/orderForm/{orderFormId}
    - POST /api/checkout/pub/orderForms/simulation

- money: {"*value": cents, totalRefunds: cents}
  match:
    - GET /api/pvt/transactions/{transactionId}
    - GET /api/pvt/transactions/{transactionId}/payments/{paymentId}
    - GET /api/pvt/transactions/{transactionId}/settlements
  document: VTEX - Payments Gateway API.json

- money:
    minimumValue: units
    installmentOptions.minimumInstallmentValue: units
    installmentOptions.installments.value: units
  match:
    - GET /api/pvt/rules
    - GET /api/pvt/rules/{ruleId}

- money: {"*value": units}
  match: GET /api/pvt/installments

- money: {orderInfo.value: cents, simulationItems.*price: cents}
  match: GET /api/rns/pub/cycles*

- money: {items.priceAtSubscriptionDate: units, items.manualPrice: units}
  match:
    - GET /api/rns/pub/subscriptions
    - GET /api/rns/pub/subscriptions/{id}

- money: {"*price": units, "*value": units}
  match: GET /pricing/prices/*

- money:
    "*.PaymentOptions.*.value": cents
    "*.PaymentOptions.*.total": cents
    "*.commertialOffer.*Price": units
    "*.commertialOffer.PriceWithoutDiscount": units
    "*.commertialOffer.RewardValue": units
    "*.commertialOffer.Tax": units
    "*.commertialOffer.Installments.Value": units
    "*.commertialOffer.Installments.TotalValuePlusInterestRate": units
  match: GET /api/catalog_system/pub/products/search*

- money: {RewardValue: units}
  match:
    - GET /api/catalog/pvt/stockkeepingunit/{skuId}
    - GET /api/catalog_system/pvt/sku/stockkeepingunitbyid/{skuId}
    - GET /api/catalog_system/pvt/sku/stockkeepingunitbyean/{ean}
    - GET /api/catalog_system/pvt/sku/stockkeepingunitByProductId/{productId}

- money:
    nominalDiscountValue: units
    nominalShippingDiscountValue: units
    absoluteShippingDiscountValue: units
    maximumUnitPriceDiscount: units
    nominalRewardValue: units
    nominalTax: units
    totalValueFloor: units
    totalValueCeling: units
    totalValuePurchase: units
    itemMinPrice: units
    itemMaxPrice: units
  match:
    - GET /api/rnb/pvt/benefits/calculatorconfiguration/search
    - GET /api/rnb/pvt/calculatorconfiguration/{idCalculatorConfiguration}

- money: {balance: units, value: units}
  match:
    - GET /giftcards/{giftCardId}
    - GET /giftcards/{giftCardId}/transactions*

- money:
    "*value": units
    "*balance": units
    "*creditLimit": units
    "*credit": units
    summary.total: units
    summary.totalPaid: units
    summary.totalCancelled: units
  match:
    - GET /api/creditcontrol/invoices
    - GET /api/creditcontrol/accounts*

- money: {"*amount": units, "*balanceAdjustment": units, "*.remaining": units}
  match: GET /api/budgets/*

- money: {"*ValueAceptable": units, "*.listPrice": units}
  match:
    - GET /api/logistics/pvt/shipping-policies
    - GET /api/logistics/pvt/shipping-policies/{id}

- money: {absoluteMoneyCost: units, minimumValueInsurance: units}
  match: GET /api/logistics/pvt/configuration/freights/{carrierId}/{postalcode}/values

- money: {"*.deliveryFee": units}
  match: GET /api/logistics/pvt/configuration/docks*

- money: {warehouseDocks.cost: units}
  match: GET /api/logistics/pvt/configuration/warehouses*

- money: {"*price": units}
  match: POST /api/logistics/pvt/shipping/calculate

- money: {"*price": units, "*.priceWithoutDiscount": units}
  match:
    - GET /offer-manager/pvt/offers
    - GET /offer-manager/pvt/product/{productId}/sku/{skuId}
