# The amounts that writes move or set, and their units. All of these labels are model-labelled.
# A write's main amount comes first. Percentages are not money. An amount is left out where neither its description,
# its example nor its read shows the unit.

# Payments

- money: {value: cents}
  match:
    - POST /api/pvt/transactions/{transactionId}/settlement-request
    - POST /api/pvt/transactions/{transactionId}/cancellation-request
    - POST /api/pvt/transactions

- money:
    value: cents
    freight: cents
    tax: cents
    minicart.value: cents
    minicart.shippingDiscount: cents
    minicart.discount: cents
  match: POST /api/pvt/transactions/{transactionId}/refunding-request

- money: {value: cents, referenceValue: cents, installmentsValue: cents}
  match: POST /api/payments/transactions/{transactionId}/payments

- money:
    minimumValue: units
    installmentOptions.minimumInstallmentValue: units
    installmentOptions.installments.value: units
  match:
    - POST /api/pvt/rules
    - PUT /api/pvt/rules/{ruleId}

# Orders

- money: {invoiceValue: cents, items.price: cents}
  match: POST /api/oms/pvt/orders/{orderId}/invoice

- money: {invoiceValue: cents, extraValue: cents, items.price: cents}
  match: POST /api/orders/pvt/document/{orderId}/invoices

- money: {invoiceValue: cents, items.price: cents}
  match: POST /pvt/orders/{marketplaceOrderId}/invoice

- money: {discountValue: cents, incrementValue: cents, itemsRemoved.price: cents, itemsAdded.price: cents}
  match: POST /api/oms/pvt/orders/{orderId}/changes

- money:
    replace.from.items.price: cents
    replace.to.items.manualDiscountValue: cents
    replace.to.items.manualIncrementValue: cents
    replace.to.shippingData.logisticsInfo.price: cents
  match:
    - PATCH /api/order-system/orders/{changeOrderId}/changes
    - POST /api/order-system/orders/{changeOrderId}/changes/{changeRequestId}/retry

- money:
    paymentData.payments.value: cents
    paymentData.payments.referenceValue: cents
    paymentData.giftCards.value: cents
    paymentData.giftCards.balance: cents
    items.price: cents
    items.bundleItems.price: cents
    items.priceTags.value: cents
    shippingData.logisticsInfo.price: cents
    shippingData.logisticsInfo.deliveryWindow.price: cents
    shippingData.logisticsInfo.deliveryWindow.lisPrice: cents
    shippingData.logisticsInfo.deliveryWindow.tax: cents
    items.priceTags.rawValue: units
  match: PUT /api/checkout/pub/orders

- money:
    marketplacePaymentValue: cents
    items.price: cents
    items.bundleItems.price: cents
    items.priceTags.value: cents
    shippingData.logisticsInfo.price: cents
    shippingData.logisticsInfo.deliveryWindow.price: cents
    shippingData.logisticsInfo.deliveryWindow.lisPrice: cents
    shippingData.logisticsInfo.deliveryWindow.tax: cents
  match: POST /api/fulfillment/pvt/orders

- money:
    marketplacePaymentValue: cents
    items.price: cents
    items.bundleItems.price: cents
    items.priceTags.value: cents
    shippingData.logisticsInfo.price: cents
  match: POST /pvt/orders

- money:
    marketplacePaymentValue: cents
    marketplaceInterestValue: cents
    items.price: cents
    shippingData.logisticsInfo.price: cents
    taxData.value: cents
  match: POST /api/order-integration/orders

- money: {paymentData.payments.value: cents, paymentData.payments.referenceValue: cents}
  match:
    - POST /pvt/orders/{sellerOrderId}/fulfill
    - POST /pvt/orders/{orderId}/cancel
  document: "*External Seller Fulfillment*"

# Carts and subscriptions

- money: {orderItems.price: cents}
  match:
    - POST /api/checkout/pub/orderForm/{orderFormId}/items
    - PATCH /api/checkout/pub/orderForm/{orderFormId}/items
  document: VTEX - Checkout API.json

- money: {price: cents}
  match: PUT /api/checkout/pub/orderForm/{orderFormId}/items/{itemIndex}/price

- money: {payments.value: cents, payments.referenceValue: cents}
  match: POST /api/checkout/pub/orderForm/{orderFormId}/attachments/paymentData

- money: {payments.installmentsValue: cents}
  match: POST /api/checkout/pub/orderForm/{orderFormId}/attachments/paymentData
  document: VTEX - Checkout API.json

- money: {value: cents, referenceValue: cents, interestValue: cents}
  match: POST /api/checkout/pub/orderForm/{orderFormId}/transaction

- money: {minimumValueAccumulated: cents}
  match:
    - POST /api/checkout/pvt/configuration/orderForm
    - PATCH /api/checkout/pvt/configuration/orderForm
    - PUT /fulfillment/pvt/affiliates/{affiliateId}

- money: {items.manualPrice: units}
  match: POST /api/rns/pub/subscriptions

- money: {manualPrice: units}
  match:
    - POST /api/rns/pub/subscriptions/{id}/items
    - PATCH /api/rns/pub/subscriptions/{id}/items/{itemId}

- money: {paymentData.transactions.payments.value: cents, paymentData.transactions.payments.referenceValue: cents}
  match:
    - POST /api/storage/profile-system/prospects
    - PATCH /api/storage/profile-system/prospects/{prospectId}
    - POST /api/storage/profile-system/profiles/{profileId}/purchase-info
    - PATCH /api/storage/profile-system/profiles/{profileId}/purchase-info

# Prices, promotions and the catalogue

- money:
    basePrice: units
    listPrice: units
    costPrice: units
    fixedPrices.value: units
    fixedPrices.listPrice: units
  match: PUT /pricing/prices/{itemId}

- money: {value: units, listPrice: units}
  match:
    - PATCH /pricing/prices/{itemId}/fixed
    - POST /pricing/prices/{itemId}/fixed/{priceTableId}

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
  match: POST /api/rnb/pvt/calculatorconfiguration

- money:
    targetConfigurations.totalValueFloor: units
    targetConfigurations.totalValueCeling: units
    targetConfigurations.totalValuePurchase: units
    targetConfigurations.itemMinPrice: units
    targetConfigurations.itemMaxPrice: units
  match: POST /api/rnb/pvt/campaignConfiguration

- money: {RewardValue: units}
  match:
    - POST /api/catalog/pvt/stockkeepingunit
    - PUT /api/catalog/pvt/stockkeepingunit/{skuId}

- money: {UnitPrice: units}
  match: POST /api/catalog/pvt/stockkeepingunitkit

- money: {Value: units, Cost: units}
  match:
    - POST /api/catalog/pvt/skuservicevalue
    - PUT /api/catalog/pvt/skuservicevalue/{skuServiceValueId}

- money: {price: units, promotional_price: units}
  match: POST /product/bulk/inventories

- money: {items.price: units, items.promotional_price: units}
  match: POST /v1/beacon/conversion

- money: {products.price: units}
  match: POST /event

# Gift cards, credit and budgets

- money: {value: units}
  match:
    - POST /giftcards/{giftCardId}/transactions*
    - POST /api/giftcardproviders/{giftCardProviderId}/giftcards/{giftCardId}/transactions*

- money:
    orderInfo.cart.grandTotal: units
    orderInfo.cart.itemsTotal: units
    orderInfo.cart.discounts: units
    orderInfo.cart.shipping: units
    orderInfo.cart.items.value: units
    orderInfo.cart.items.price: units
    orderInfo.cart.items.discount: units
    orderInfo.cart.items.shippingDiscount: units
  match:
    - POST /giftcards/{giftCardId}/transactions
    - POST /api/giftcardproviders/{giftCardProviderId}/giftcards/{giftCardId}/transactions

- money: {value: units}
  match:
    - POST /api/creditcontrol/accounts/{creditAccountId}/transactions
    - PUT /api/creditcontrol/accounts/{creditAccountId}/transactions/{transactionId}
    - POST /api/creditcontrol/accounts/{creditAccountId}/transactions/{transactionId}/refunds
    - PUT /api/creditcontrol/accounts/{creditAccountId}/transactions/{transactionId}/settlement
    - PUT /api/creditcontrol/accounts/{creditAccountId}/creditlimit

- money: {creditLimit: units}
  match:
    - POST /api/creditcontrol/accounts
    - PUT /api/creditcontrol/accounts/{creditAccountId}

- money: {defaultCreditValue: units}
  match: PUT /api/creditcontrol/storeconfig

- money: {amount: units, allocations.amount: units}
  match:
    - POST /api/budgets/{contextType}/{contextId}
    - PUT /api/budgets/{contextType}/{contextId}/{budgetId}/allocations/{allocationId}

- money: {amount: units}
  match:
    - PUT /api/budgets/{contextType}/{contextId}/{budgetId}
    - POST /api/budgets/{contextType}/{contextId}/{budgetId}/allocations
    - POST /api/budgets/{contextType}/{contextId}/{budgetId}/allocations/{allocationId}/transactions
    - POST /api/budgets/{contextType}/{contextId}/{budgetId}/allocations/{allocationId}/reservations
    - PUT /api/budgets/{contextType}/{contextId}/{budgetId}/allocations/{allocationId}/usage

- money: {allocations.amount: units}
  match: POST /api/budgets/{contextType}/{contextId}/{budgetId}/allocations/batch

# Freight

- money: {absoluteMoneyCost: units}
  match: POST /api/logistics/pvt/configuration/freights/{carrierId}/values/update

- money:
    minimumValueAceptable: units
    maximumValueAceptable: units
    deliveryScheduleSettings.dayOfWeekForDelivery.deliveryRanges.listPrice: units
  match: POST /api/logistics/pvt/shipping-policies

- money: {deliveryScheduleSettings.dayOfWeekForDelivery.deliveryRanges.listPrice: units}
  match: PUT /api/logistics/pvt/shipping-policies/{id}

- money: {warehouseDocks.cost: units}
  match: POST /api/logistics/pvt/configuration/warehouses

- money:
    deliveryItemOptions.listPrice: units
    deliveryItemOptions.promotionalPrice: units
    deliveryItemOptions.item.price: units
    deliveryItemOptions.deliveryWindows.listPrice: units
  match: POST /api/logistics/pvt/inventory/reservations

- money: {orderValue: cents, packages.totalValue: cents, packages.items.price: cents}
  match: POST /create-service

- money: {shippingPrice: cents}
  match: PATCH /{carrierId}/{serviceId}
  document: "*Last Mile*"

# The protocols of payment and anti-fraud providers

- money:
    value: units
    referenceValue: units
    installmentsValue: units
    totalCartValue: units
    miniCart.shippingValue: units
    miniCart.taxValue: units
    miniCart.items.price: units
    miniCart.items.discount: units
    miniCart.items.taxValue: units
    recipients.amount: units
    recipients.comissionAmount: units
  match: POST /payments

- money: {value: units, recipients.amount: units, recipients.commissionAmount: units}
  match: POST /payments/{paymentId}/settlements

- money: {value: units, recipients.amount: units, recipients.comissionAmount: units}
  match: POST /payments/{paymentId}/refunds

# Its description says cents, unlike the rest of this protocol.
- money: {value: cents}
  match: POST /payments/{paymentId}/cancellations

- money:
    value: units
    payments.value: units
    miniCart.shipping.value: units
    miniCart.taxValue: units
    miniCart.items.price: units
    miniCart.items.discount: units
  match:
    - POST /pre-analysis
    - POST /transactions
    - PUT /transactions/{transactionId}
  document: "*Antifraud*"
