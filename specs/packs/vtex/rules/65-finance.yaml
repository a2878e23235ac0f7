# Starter tools for payments, gift cards and customer credit.

- match: GET /api/pvt/transactions/{transactionId}
  document: VTEX - Payments Gateway API.json
  name: get_transaction
  risk: read
  description: >-
    Returns a payment transaction's status, amount, dates and refunded total. Use when tracing an order's
    payment; the order gives the transaction id. Amounts are in cents.

- match: GET /api/pvt/transactions/{transactionId}/payments/{paymentId}
  name: get_payment
  risk: read
  description: >-
    Returns one payment of a transaction, with its method, instalments and the provider's answer. Use when
    finding out why it was declined, or to get its TID or NSU. Amounts are in cents.

- match: GET /api/pvt/transactions/{transactionId}/settlements
  name: list_transaction_settlements
  risk: read
  description: >-
    Lists the captures requested and completed on a transaction. Use when checking how much was really
    collected. Amounts are in cents, and an empty reply means that no capture has been requested.

- match: POST /api/pvt/transactions/{transactionId}/settlement-request
  name: settle_transaction
  risk: destructive
  description: >-
    Captures an authorized amount, taking the shopper's money. Use when an approved payment has to be
    collected by hand. value is in cents (12990 is 129.90); check the existing settlements first.

- match: POST /api/pvt/transactions/{transactionId}/refunding-request
  name: refund_transaction
  risk: destructive
  description: >-
    Returns all or part of a captured amount to the shopper, which cannot be undone. Use when a refund has
    been agreed on a settled payment. Amounts are in cents (12990 is 129.90); check the refunded total
    first, as repeating the call can refund twice.

- match: POST /api/pvt/transactions/{transactionId}/cancellation-request
  name: cancel_transaction
  risk: destructive
  description: >-
    Voids all or part of an amount that was approved but not yet captured. Use when the shopper should not
    be charged; after capture, refund instead. value is in cents (12990 is 129.90).

- match: GET /api/pvt/installments
  name: list_installment_options
  risk: read
  description: >-
    Returns the instalment plans and interest that the store offers for an amount. Use when asked in how
    many payments a purchase can be made.

- match: GET /api/pvt/rules
  name: list_payment_rules
  risk: read
  description: >-
    Lists the payment conditions: which provider, instalments and interest apply to each method. Use when
    auditing the payment setup or explaining why an option is missing.

- match: GET /api/pvt/merchants/payment-systems
  name: list_payment_methods
  risk: read
  description: >-
    Lists the payment methods available to the store, with their ids. Use when you need a method's id or
    name, optionally for one sales channel.

- match: GET /giftcards/{giftCardId}
  document: VTEX - Giftcard API.json
  name: get_gift_card
  risk: read
  description: >-
    Returns a gift card's balance and expiry date. Use when a shopper asks what is left on it. It takes the
    card's id, not its redemption code, which is always masked.

- match: GET /giftcards/{giftCardId}/transactions
  document: VTEX - Giftcard API.json
  name: list_gift_card_transactions
  risk: read
  description: >-
    Lists the ids of a gift card's credits and debits, without amounts. Use when checking whether the card
    has been used.

- match: POST /giftcards
  document: VTEX - Giftcard API.json
  name: create_gift_card
  risk: destructive
  description: >-
    Creates a gift card for a customer, with a zero balance. Use when issuing store credit, then load it
    with a Credit transaction. Its redemption code is masked in the reply, so staff must get it from the
    VTEX Admin.

- match: POST /giftcards/{giftCardId}/transactions
  document: VTEX - Giftcard API.json
  name: create_gift_card_transaction
  risk: destructive
  description: >-
    Credits or debits a gift card, changing what its holder can spend. Use when loading a card or correcting
    its balance. value is a decimal, not cents, and each transaction needs its own requestId. The redemption
    code and token are masked in replies, so a person must supply them.

- match: GET /api/creditcontrol/accounts
  name: list_credit_accounts
  risk: read
  description: >-
    Lists Customer Credit accounts, filtered by email or status. Use when you need a customer's credit
    account id. Only 20 come back unless you set from and to.

- match: GET /api/creditcontrol/accounts/{creditAccountId}
  name: get_credit_account
  risk: read
  description: >-
    Returns a Customer Credit account's limit, balance and available credit. Use when asked how much a
    customer can still buy on credit. A negative balance is money owed.

- match: GET /api/creditcontrol/accounts/{creditAccountId}/statements
  name: get_credit_statement
  risk: read
  description: >-
    Lists the movements on a Customer Credit account. Use when explaining how its balance came about.

- match: PUT /api/creditcontrol/accounts/{creditAccountId}/creditlimit
  name: set_credit_limit
  risk: destructive
  description: >-
    Sets how much a customer may owe on their credit account. Use when a new limit has been approved. value
    is the whole new limit as a decimal, not a difference and not cents.

- match: GET /api/creditcontrol/invoices
  name: search_credit_invoices
  risk: read
  description: >-
    Searches Customer Credit invoices across accounts by status, amount, creation date or due date. Use when
    looking for what is overdue or coming due. These are bills for purchases on credit, not fiscal invoices,
    and amounts are decimals.

- match: GET /api/creditcontrol/accounts/{creditAccountId}/invoices
  name: list_credit_account_invoices
  risk: read
  description: >-
    Lists the invoices of one Customer Credit account. Use when asked what that customer owes and when.
    Amounts are decimals.

- match: POST /api/creditcontrol/accounts/{creditAccountId}/invoices/{invoiceId}/payments
  name: mark_credit_invoice_paid
  risk: destructive
  description: >-
    Marks a Customer Credit invoice as paid, freeing that much credit. Use when its payment has been
    confirmed elsewhere. It does not check that any money arrived.

- match: PUT /api/creditcontrol/accounts/{creditAccountId}/invoices/{invoiceId}/postponement
  name: postpone_credit_invoice
  risk: destructive
  idempotent: false
  description: >-
    Moves a Customer Credit invoice's due date later by a number of days. Use when an extension has been
    agreed. The store must allow postponements, and repeating the call may postpone it again.
