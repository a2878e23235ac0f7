# The amounts that writes move or set, and their units. All of these labels are model-labelled.

- money: {value: cents}
  match:
    - POST /api/pvt/transactions/{transactionId}/settlement-request
    - POST /api/pvt/transactions/{transactionId}/refunding-request
    - POST /api/pvt/transactions/{transactionId}/cancellation-request

- money: {invoiceValue: cents}
  match: ["POST /api/oms/pvt/orders/{orderId}/invoice", "POST /api/orders/pvt/document/{orderId}/invoices"]

- money: {value: units}
  match:
    - POST /api/creditcontrol/accounts/{creditAccountId}/transactions/{transactionId}/refunds
    - PUT /api/creditcontrol/accounts/{creditAccountId}/transactions/{transactionId}/settlement
    - POST /giftcards/{giftCardId}/transactions*
    - POST /api/giftcardproviders/{giftCardProviderId}/giftcards/{giftCardId}/transactions*
